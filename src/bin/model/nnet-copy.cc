#include "cli/program.h"
#include "nnet/model/edit-options.h"
#include "nnet/model/raw-model.h"
#include "nnet/network/freezing.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy a model, and change it on the way.\n"
      "The changes are made in the order of the options below.",
      "nnet-copy --learning-rate=0.002 --edits='set-dropout-proportion proportion=0.1' 1.raw "
      "next.raw");
  EditOptions edit;
  edit.Bind(program.options());
  const auto& test_mode =
      program.Option("batchnorm-test-mode", false,
                     "Put batch-norm in test mode; else only frozen layers keep that");
  const auto& keep_mode =
      program.Option("keep-test-mode", false, "Never take batch-norm out of test mode");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Network network = ReadModel(input);
    edit.ApplyTo(network);
    if (test_mode) SetBatchNormMode(network, Mode::kTest);
    if (!test_mode && !keep_mode && !edit.for_test) ResumeBatchNormTraining(network);
    WriteModel(output, network, BinaryIf(binary));
  });
}
