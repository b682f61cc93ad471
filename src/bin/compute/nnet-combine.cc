#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "train/combine.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The result's batch-norm statistics are gathered anew.
)";

int main(int argc, char** argv) {
  Program program(
      "Make a final model by averaging the last models of a training.\n"
      "Give them newest first; as many are averaged as scores best on the examples.",
      "nnet-combine 2.raw 1.raw ark:egs.ark final.raw", kNotes);
  CombineOptions options;
  options.Bind(program.options());
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& inputs = program.Arguments("model-in");
  const auto& examples = program.Argument("examples-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    RequireWritable(output);
    RunOnDevice(compute, [&](Device device) {
      WriteModel(output,
                 CombineModels(device, ReadModel(inputs.front()), inputs, MinibatchTable(examples),
                               options),
                 BinaryIf(binary));
    });
  });
}
