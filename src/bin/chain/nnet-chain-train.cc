#include "chain/objective/chain-minibatches.h"
#include "device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "program/program.h"
#include "train/trainer.h"
#include "wfst/wfst-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Train a model with LF-MMI for one pass over some chain examples.\n"
      "Each entry of the table is one minibatch; nnet-chain-merge-egs makes those.",
      "nnet-chain-train --leaky-hmm-coefficient=0.1 1.raw den.fst ark:cegs.ark trained.raw");
  TrainerOptions options;
  options.Bind(program.options());
  ChainOptions chain;
  chain.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& graph = program.Argument("den-fst");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Backend& backend) {
      Network network = ReadModel(input);
      ChainMinibatches minibatches(backend, network, ReadObject<Wfst>(graph), graph, chain);
      WriteModel(output,
                 TrainOnePass(backend, std::move(network), minibatches.Table(examples), options),
                 BinaryIf(binary));
    });
  });
}
