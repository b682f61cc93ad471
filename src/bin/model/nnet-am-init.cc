#include "cli/program.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

namespace {

TransitionModel MakeTransitions(const std::string& tree_name, const std::string& topology_name) {
  const auto tree = ReadObject<Tree>(tree_name);
  const auto topology = ReadObject<Topology>(topology_name);
  return WithContext(fmt::format("{} and {}", tree_name, topology_name),
                     [&] { return TransitionModel::FromTree(tree, topology); });
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Make an acoustic model from a raw model.\n"
      "Its transitions come from a tree and a topology, or from another model. It has no priors.",
      "nnet-am-init tree topo 1.raw 0.mdl");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& tree = program.OptionalArgument("tree");
  const auto& hmms = program.Argument("topology|transition-model");
  const auto& raw = program.Argument("raw-model");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    AcousticModel model{tree ? MakeTransitions(*tree, hmms) : ReadObject<TransitionModel>(hmms),
                        ReadModel(raw)};
    WithContext(raw, [&] { AdaptToNetwork(model); });
    WriteAcousticModel(output, model, BinaryIf(binary));
  });
}
