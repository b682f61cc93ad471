#include <functional>

#include "device/run-on-device.h"
#include "nnet/model/raw-model.h"
#include "program/program.h"
#include "train/lda-from-examples.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Gather statistics of a model's output by class, for nnet-get-feature-transform.\n"
      "The model is the part of a network before the transform; often it only splices frames.",
      "nnet-acc-lda-stats --rand-prune=4 1.raw ark:egs.ark lda.stats");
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
    RunOnDevice(compute, [&](Backend& backend) {
      LdaGatherer gatherer(backend, ReadModel(model), options);
      WriteObject(output, std::move(gatherer).Gather<Example>(examples, std::identity()),
                  BinaryIf(binary));
    });
  });
}
