#include "cli/program.h"
#include "examples/example-copier.h"
#include "examples/frame-selection.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy examples to one or more tables, and select frames, weight or rename outputs.",
      "nnet-copy-egs --frame=0 ark:egs.ark ark:egs.1.ark ark:egs.2.ark");
  CopyOptions options;
  program.options().Bind("frame", options.selection.frame,
                         "Keep only the output frame with this time, or a 'random' one");
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& outputs = program.Arguments("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    FrameSelector selector(options.selection);
    Random random(DeriveSeed(options.seed, "frames"));
    CopyExamples<Example>(input, outputs, options,
                          [&](Example& example) { return selector.Apply(example, random); });
  });
}
