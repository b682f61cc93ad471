#include <cmath>

#include "nnet/graph/config.h"
#include "nnet/graph/edits.h"
#include "nnet/model/raw-model.h"
#include "program/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy a model, and change it on the way.\n"
      "The changes are made in the order of the options below.",
      "nnet-copy --learning-rate=0.002 --edits='set-dropout-proportion proportion=0.1' 1.raw "
      "next.raw");
  const auto& config = program.Option("nnet-config", "", "A network config to add");
  const auto& rate = program.Option("learning-rate", -1.0F,
                                    "If not negative, set every rate to this times its factor");
  const auto& scale = program.Option("scale", 1.0F, "Multiply parameters and statistics by this");
  const auto& edit_file = program.Option("edits-config", "", "A file of edits, one per line");
  const auto& edits = program.Option("edits", "", "Edits, separated by semicolons");
  const auto& for_test =
      program.Option("prepare-for-test", false, "Put batch-norm and dropout in test mode");
  const auto& frozen_batch_norm =
      program.Option("batchnorm-test-mode", false, "Otherwise, the mode that batch-norm gets");
  const auto& srand = program.Option("srand", 0, "The seed of new components' parameters");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Require(std::isfinite(rate) && std::isfinite(scale),
            "--learning-rate and --scale must be finite");
    Network network = ReadModel(input);
    if (!config.empty()) ApplyConfig(network, config, srand);
    if (rate >= 0) SetLearningRate(network, rate);
    if (scale != 1) Scale(network, scale);
    if (!edit_file.empty()) ApplyEditFile(network, edit_file);
    WithContext("--edits", [&] { ApplyEdits(network, edits); });
    SetBatchNormMode(network, TestModeIf(for_test || frozen_batch_norm));
    if (for_test) SetDropoutMode(network, Mode::kTest);
    WriteModel(output, network, BinaryIf(binary));
  });
}
