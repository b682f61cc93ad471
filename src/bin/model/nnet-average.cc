#include "base/text.h"
#include "cli/program.h"
#include "nnet/model/average.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Average the parameters and statistics of several models.",
                  "nnet-average 1.raw 2.raw average.raw");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& weights = program.Option("weights", "", "One per model, as 1:2:5; equal by default");
  program.options().Ignore("num-threads");
  const auto& inputs = program.Arguments("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    const auto numbers = WithContext("--weights", [&] { return ParseList<float>(weights, ':'); });
    WriteModel(output, AverageModels(inputs, numbers), BinaryIf(binary));
  });
}
