#include "cli/program.h"
#include "examples/range-examples.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make examples of listed ranges of frames, each with one label, such as its speaker.\n"
      "A line of the list is: utterance, output from 0, anything, first frame, frames, label.",
      "nnet-xvector-get-egs --num-pdfs=10 ranges scp:feats.scp ark:egs.1.ark ark:egs.2.ark");
  RangeOptions options;
  options.Bind(program.options());
  const auto& ranges = program.Argument("ranges");
  const auto& features = program.Argument("features-rspecifier");
  const auto& outputs = program.Arguments("egs-wspecifier");

  return program.Run(argc, argv, [&] { MakeRangeExamples(ranges, features, outputs, options); });
}
