#include "base/log.h"
#include "cli/program.h"
#include "examples/example-copier.h"
#include "examples/frame-selection.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy examples to one or more tables, and select frames, weight or rename outputs.",
      "nnet-copy-egs --frame=0 ark:egs.ark ark:egs.1.ark ark:egs.2.ark");
  SelectionOptions selection;
  program.options().Bind("frame", selection.frame,
                         "Keep only the output frame with this time, or a 'random' one");
  selection.Bind(program.options());
  CopyOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& outputs = program.Arguments("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    FrameSelector selector(selection);
    Random random(DeriveSeed(options.seed, "frames"));
    ExampleCopier<Example> copier(input, outputs, options);
    int64_t dropped = 0;
    copier.CopyAll([&](Example& example) {
      const bool has_frame = selector.Apply(example, random);
      if (!has_frame) ++dropped;
      return has_frame;
    });
    if (dropped > 0) {
      Warn("Dropped {} examples that have no output at --frame={}", dropped, selection.frame);
    }
    copier.Commit();
  });
}
