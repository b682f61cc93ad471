// All but the purpose of nnet-chain-train and nnet-chain-train2.
#pragma once

#include "chain/objective/chain-objective.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "train/trainer.h"

namespace jebena {

// The argument `graph_argument` names the denominator of a `Minibatches`.
template <class Minibatches>
int ChainTrainMain(Program& program, int argc, char** argv, const char* graph_argument) {
  TrainerOptions options;
  options.Bind(program.options());
  ChainOptions chain;
  chain.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& graph = program.Argument(graph_argument);
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Device device) {
      Network network = ReadModel(input);
      Minibatches minibatches(device.backend, network, graph, chain);
      WriteModel(output,
                 TrainOnePass(device, std::move(network), minibatches.Table(examples), options),
                 BinaryIf(binary));
    });
  });
}

}  // namespace jebena
