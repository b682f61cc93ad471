#include "chain/objective/chain-minibatches.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "train/combine.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make a final chain model by averaging the last models of a training.\n"
      "Give them newest first; as many are averaged as scores best on the examples.",
      "nnet-chain-combine den.fst 2.raw 1.raw ark:cegs.ark final.raw");
  CombineOptions options{.companion_suffix = std::string(kCrossEntropySuffix)};
  options.Bind(program.options());
  ChainOptions chain;
  chain.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& graph = program.Argument("den-fst");
  const auto& inputs = program.Arguments("model-in");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Device device) {
      Network newest = ReadModel(inputs.front());
      ChainMinibatches minibatches(device.backend, newest, graph, chain);
      WriteModel(
          output,
          CombineModels(device, std::move(newest), inputs, minibatches.Table(examples), options),
          BinaryIf(binary));
    });
  });
}
