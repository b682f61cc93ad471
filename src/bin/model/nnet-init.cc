#include "cli/program.h"
#include "nnet/model/raw-model.h"
#include "nnet/xconfig/xconfig.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Make a model from a config or an xconfig, or add one to an existing model.",
                  "nnet-init --srand=1 network.xconfig 0.raw");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& srand = program.Option("srand", 0, "The seed of the first parameters");
  const auto& input = program.OptionalArgument("model-in");
  const auto& config = program.Argument("config");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    Network network = input ? ReadModel(*input) : Network();
    ApplyConfigOrXconfig(network, config, srand);
    WriteModel(output, network, BinaryIf(binary));
  });
}
