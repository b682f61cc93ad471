#include "chain/examples/chain-edits.h"
#include "cli/program.h"
#include "examples/example-copier.h"
#include "examples/frame-selection.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
With a subsampling factor of 3, the shifts 0, 1 and 2 score each phase of the input, and examples
need one frame more of left context than the network. --weights multiplies the weight of the
supervision, which must stay positive.
)";

int main(int argc, char** argv) {
  Program program(
      "Copy chain examples to one or more tables, and shift frames, weight or rename outputs.\n"
      "Outputs shift by the nearest multiple of their step. The context is trimmed afterwards.",
      "nnet-chain-copy-egs --frame-shift=1 ark:cegs.ark ark:cegs.1.ark ark:cegs.2.ark", kNotes);
  CopyOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("egs-rspecifier");
  const auto& outputs = program.Arguments("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    const SelectionOptions& selection = options.selection;
    FrameSelector selector(selection);
    CopyExamples<ChainExample>(input, outputs, options, [&](ChainExample& example) {
      if (selection.shift != 0) ShiftTimes(example, selection.shift);
      if (selection.trims())
        selector.TrimContext(example.inputs, RowsOfOutputs(example)[0].indexes);
      return true;
    });
  });
}
