// All but the purpose of nnet-acc-lda-stats and nnet-chain-acc-lda-stats.
#pragma once

#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "train/lda/lda-from-examples.h"

namespace jebena {

// `make_labeller(backend)` gives what turns a T into a plain example.
template <class T, class Function>
int LdaStatsMain(Program& program, int argc, char** argv, Function make_labeller) {
  LdaStatsOptions options;
  options.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& model = program.Argument("model");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("stats-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Device device) {
      LdaGatherer gatherer(device, ReadModel(model), options);
      WriteObject(output, std::move(gatherer).Gather<T>(examples, make_labeller(device.backend)),
                  BinaryIf(binary));
    });
  });
}

}  // namespace jebena
