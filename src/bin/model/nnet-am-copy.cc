#include "cli/program.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/edit-options.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The edits are those of nnet-copy. This program leaves the mode of batch-norm alone. A network
with another number of outputs drops the priors, with a warning.
)";

int main(int argc, char** argv) {
  Program program(
      "Copy an acoustic model, and change its network on the way.\n"
      "The changes are made in the order of the options below.",
      "nnet-am-copy --set-raw-nnet=2.raw 1.mdl 2.mdl", kNotes);
  const auto& replacement = program.Option("set-raw-nnet", "", "A raw model to put in its place");
  EditOptions edit{.scaling = EditOptions::Scaling::kAfterEdits};
  edit.Bind(program.options());
  const auto& raw = program.Option("raw", false, "Write the network alone, as a raw model");
  const auto& to_block = program.Option("convert-repeated-to-block", false, "Must be false");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Require(!to_block, "--convert-repeated-to-block=true is not supported");
    AcousticModel model = ReadAcousticModel(input);
    if (!replacement.empty()) model.network = ReadModel(replacement);
    edit.ApplyTo(model.network);
    if (raw) return WriteModel(output, model.network, BinaryIf(binary));
    WithContext(replacement.empty() ? input : replacement, [&] { AdaptToNetwork(model); });
    WriteAcousticModel(output, model, BinaryIf(binary));
  });
}
