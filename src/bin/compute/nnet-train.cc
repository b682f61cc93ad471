#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "train/trainer.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Training maximises. Derivatives are sums over the minibatch, so a larger one takes a larger step.
With SGD, a step is:

- The passes add each component's gradient, or natural gradient, times its learning rate, to a
  change that is kept between minibatches.
- L2 subtracts 2 * sequences * l2-regularize * --l2-regularize-factor * rate * parameters from
  it.
- The model moves by 1 - momentum times the change, clipped to each component's max-change and
  then to --max-param-change. Momentum times the unclipped change is kept.
- Batch-norm statistics decay, except in test mode.
- In one minibatch of four, a matrix with an orthonormal-constraint takes a step toward being
  semi-orthogonal, with that scale, or with any scale if it is negative.

A change that is not finite is dropped, with a warning; such an objective stops the run. A model
with NaN or an infinity is never written.

AdamW clips the plain gradient, and steps at each component's learning rate; max-change and
l2-regularize have no effect. Backstitch with the scale a runs a minibatch twice with the same
dropout, for a step of -a and one of 1 + a, and excludes momentum.

Momentum, Adam's moments and natural gradient's estimates are not stored in the model. Each run
starts them afresh, and its first ten minibatches cost more.
)";

int main(int argc, char** argv) {
  Program program(
      "Train a model for one pass over some examples.\n"
      "Each entry of the table is one minibatch; nnet-merge-egs makes those.",
      "nnet-train 1.raw 'ark:nnet-merge-egs --minibatch-size=1:64 ark:egs.ark ark:- |' "
      "trained.raw",
      kNotes);
  TrainerOptions options;
  options.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Device device) {
      WriteModel(output, TrainOnePass(device, ReadModel(input), MinibatchTable(examples), options),
                 BinaryIf(binary));
    });
  });
}
