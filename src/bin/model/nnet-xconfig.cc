#include "cli/program.h"
#include "nnet/model/config-folder.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The folder gets what Kaldi's training scripts read, but no copy of the xconfig:

- final.config is the network.
- ref.config and ref.raw have a random matrix in each fixed-affine-layer, so that they can be
  built before that exists.
- init.config and init.raw have the inputs, the layers with include-in-init=true, and as output
  the input of the fixed-affine-layer, after its delay. Without such a layer, old ones are
  removed.
- vars has model_left_context and model_right_context.
)";

int main(int argc, char** argv) {
  Program program(
      "Expand the layers of an xconfig into a plain config.\n"
      "With neither config-out nor --config-dir, the config goes to standard output.",
      "nnet-xconfig network.xconfig final.config", kNotes);
  const auto& folder =
      program.Option("config-dir", "",
                     "A folder for final.config, ref.*, init.* and vars, as recipes expect them");
  const auto& model =
      program.Option("existing-model", "", "A model whose nodes the layers may read");
  const auto& edits = program.Option("nnet-edits", "", "Edits to make to ref.raw, before vars");
  const auto& input = program.Argument("xconfig");
  const auto& output = program.OptionalArgument("config-out");

  return program.Run(argc, argv, [&] {
    const Network existing = model.empty() ? Network() : ReadModel(model);
    WriteExpansion(ExpandXconfig(ReadConfig(input), existing), existing,
                   {.config = folder.empty() ? output.value_or("-") : output,
                    .folder = folder,
                    .edits = edits});
  });
}
