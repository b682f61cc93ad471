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

constexpr std::string_view kNotes = R"(
A topology gives each phone a small hidden Markov model. This is the one of chain models:

    <Topology> <TopologyEntry> <ForPhones> 1 2 3 </ForPhones>
    <State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1
      <Transition> 0 0.5 <Transition> 1 0.5 </State>
    <State> 1 </State>
    </TopologyEntry> </Topology>

Phones count from 1, and each is in one entry. States count from 0, and the last is the exit. A
transition has a destination and a probability. `<PdfClass> c` gives the self-loop the same class
as the others.

A tree maps a phone, its neighbours and a pdf class to a pdf. A transition model lists each state
of each phone with each pair of pdfs that the tree can give it. Its transitions are numbered from
1, and alignments are made of these transition ids.
)";

int main(int argc, char** argv) {
  Program program(
      "Make an acoustic model from a raw model.\n"
      "Its transitions come from a tree and a topology, or from another model. It has no priors.",
      "nnet-am-init tree topo 1.raw 0.mdl", kNotes);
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
