#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "train/trainer.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Train a model for one pass over some examples.\n"
      "Each entry of the table is one minibatch; nnet-merge-egs makes those.",
      "nnet-train 1.raw 'ark:nnet-merge-egs --minibatch-size=1:64 ark:egs.ark ark:- |' "
      "trained.raw");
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
