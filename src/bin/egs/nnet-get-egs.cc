#include "cli/program.h"
#include "examples/make-examples.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Cut features and their labels into training examples.\n"
      "The labels are posteriors, one list per output frame; ali-to-post makes them.",
      "nnet-get-egs --num-pdfs=10 --num-frames=8 --left-context=2 --right-context=2 "
      "scp:feats.scp ark:post.ark ark:chunks.ark");
  const auto& classes = program.Option("num-pdfs", -1, "Number of classes; required");
  MakeOptions options;
  options.Bind(program.options());
  const auto& features = program.Argument("features-rspecifier");
  const auto& labels = program.Argument("posteriors-rspecifier");
  const auto& examples = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    MakeLabelledExamples({features, labels, examples}, classes, options);
  });
}
