#include "cli/program.h"
#include "nnet/model/fine-tuning.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Move the parameters of a model toward those of a fine-tuned one.\n"
      "Components are matched by name. All else stays as the original has it.",
      "nnet-interpolate --weight=0.8 1.raw 2.raw between.raw");
  const auto& weight = program.Option("weight", 1.0F, "Of the fine-tuned model, from 0 to 1");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& original = program.Argument("original-in");
  const auto& tuned = program.Argument("tuned-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Require(weight >= 0 && weight <= 1, "--weight must be from 0 to 1, found {}", weight);
    Network network = ReadModel(original);
    Network target = ReadModel(tuned);
    WithContext(tuned,
                [&] { network = Interpolated(std::move(network), std::move(target), weight); });
    WriteModel(output, network, BinaryIf(binary));
  });
}
