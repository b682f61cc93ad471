#include "chain/objective/chain-minibatches.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "train/nnet-diagnostics.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Log a model's LF-MMI objective on some chain examples.",
                  "nnet-chain-compute-prob --leaky-hmm-coefficient=0.1 1.raw den.fst ark:cegs.ark");
  ChainOptions chain;
  chain.Bind(program.options());
  ScoringModes modes;
  modes.Bind(program.options());
  DiagnosticsOptions options;
  program.options().Bind("srand", options.srand, "The seed of dropout");
  program.options().Ignore("compute-accuracy");  // There is none to compute.
  program.options().Ignore("compute-per-dim-accuracy");
  ComputeOptions compute{.device = {.prefers_gpu = false}};  // It runs beside the jobs that train.
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& graph = program.Argument("den-fst");
  const auto& examples = program.Argument("examples-rspecifier");

  return program.Run(argc, argv, [&] {
    RunOnDevice(compute, [&](Device device) {
      Network network = modes.Apply(ReadModel(model));
      ChainMinibatches minibatches(device.backend, network, graph, chain);
      LogScores(device, std::move(network), minibatches.Table(examples), options);
    });
  });
}
