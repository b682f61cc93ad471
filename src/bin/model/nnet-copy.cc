#include "cli/program.h"
#include "nnet/model/edit-options.h"
#include "nnet/model/raw-model.h"
#include "nnet/network/freezing.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
These are the edits. In a name, * matches anything, and one that matches no component gets a
warning.

- `set-learning-rate name=* learning-rate=` sets the rate, times each component's factor.
- `set-learning-rate-factor name=* learning-rate-factor=` sets the factor; the rate stays.
- `set-dropout-proportion name=* proportion=` applies to dropout and its masks; to one in test
  mode only by its full name.
- `freeze name=*` sets rates and factors to 0, and puts batch-norm and dropout in test mode.
  `thaw name=*` undoes that, from the next --learning-rate on, and with a factor of 1.
- `convert-to-fixed-affine name=*` freezes the two affine types.
- `rename-node old-name= new-name=` also changes the references.
- `remove-output-nodes name=` must leave at least one.
- `remove-orphan-nodes`, `remove-orphan-components` and `remove-orphans` remove what no output
  needs; inputs only with `remove-orphan-inputs=true`.
- `reduce-rank name= rank=` takes the nearest matrix of that rank.
- `apply-svd name= bottleneck-dim= energy-threshold= shrinkage-threshold=1` splits an affine
  layer C into C_a and C_b; give either of the middle two.
- `add-classes count=` widens the affine layer and the log-softmax before the output. A new class
  starts as the mean of the others, and less likely.

Unlike in Kaldi, --prepare-for-test merges no linear layers.
)";

int main(int argc, char** argv) {
  Program program(
      "Copy a model, and change it on the way.\n"
      "The changes are made in the order of the options below.",
      "nnet-copy --learning-rate=0.002 --edits='set-dropout-proportion proportion=0.1' 1.raw "
      "next.raw",
      kNotes);
  EditOptions edit;
  edit.Bind(program.options());
  const auto& test_mode =
      program.Option("batchnorm-test-mode", false,
                     "Put batch-norm in test mode; else only frozen layers keep that");
  const auto& keep_mode =
      program.Option("keep-test-mode", false, "Never take batch-norm out of test mode");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Network network = ReadModel(input);
    edit.ApplyTo(network);
    if (test_mode) SetBatchNormMode(network, Mode::kTest);
    if (!test_mode && !keep_mode && !edit.for_test) ResumeBatchNormTraining(network);
    WriteModel(output, network, BinaryIf(binary));
  });
}
