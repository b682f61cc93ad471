#include "cli/program.h"
#include "nnet/model/fine-tuning.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make the copy of a trained model that fine-tuning works on.\n"
      "Batch-norm is frozen, and each layer's learning rate follows the size of its weights.\n"
      "nnet-interpolate brings the result back into the original.",
      "nnet-prepare-tuning 1.mdl tuning.raw");
  const auto& distills = program.Option(
      "teacher", true, "Add a frozen copy of the network, for nnet-fit --distillation");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Network network = ReadModel(input);
    WithContext(input, [&] {
      network = ForFineTuning(std::move(network));
      if (distills) network = WithTeacher(std::move(network));
    });
    WriteModel(output, network, BinaryIf(binary));
  });
}
