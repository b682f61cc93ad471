#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "train/nnet-diagnostics.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Log a model's objective and accuracy on some examples.",
                  "nnet-compute-prob 1.raw ark:egs.ark");
  DiagnosticsOptions options{.compute_accuracy = true};
  program.options().Bind("compute-accuracy", options.compute_accuracy, "Also log the accuracy");
  program.options().Bind("compute-per-dim-accuracy", options.compute_per_dim_accuracy,
                         "And that of each class; -1 for one that does not occur");
  ScoringModes modes;
  modes.Bind(program.options());
  program.options().Bind("srand", options.srand, "The seed of dropout");
  program.options().Ignore("collapse-model");
  ComputeOptions compute{.device = {.prefers_gpu = false}};  // It runs beside the jobs that train.
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& examples = program.Argument("examples-rspecifier");

  return program.Run(argc, argv, [&] {
    RunOnDevice(compute, [&](Device device) {
      LogScores(device, modes.Apply(ReadModel(model)), MinibatchTable(examples), options);
    });
  });
}
