#include "cli/program.h"
#include "examples/merge-table.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Join examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-merge-egs --minibatch-size=1:64 ark:egs.ark ark:minibatches.ark");
  MergeOptions options{.sizes = "256"};
  options.Bind(program.options());
  program.options().Ignore("multilingual-eg");  // As Kaldi's program does.
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("minibatches-wspecifier");

  return program.Run(argc, argv, [&] { MergeTable(input, output, options, &Example::ios); });
}
