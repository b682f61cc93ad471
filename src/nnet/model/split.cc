#include "nnet/model/split.h"

#include <algorithm>

#include "base/text.h"
#include "nnet/network/edits.h"
#include "nnet/network/validate.h"
#include "nnet/plan/dataflow.h"

namespace jebena {
namespace {

Node& NodeToCutAt(Network& network, std::string_view cut) {
  Require(network.HasNode(Node::Kind::kComponent, cut), "the network has no component node {}",
          Quote(cut));
  return network.nodes[network.FindNode(cut)];
}

bool ReadsOnlyOwnFrames(const Dataflow& flow) {
  for (int v = 0; v < flow.size(); ++v) {
    for (const Read& read : flow[v].reads) {
      if (read.window || !read.map.IsShift() || read.map({}) != Slot()) return false;
    }
  }
  return true;
}

}  // namespace

Network LayersUpTo(Network network, std::string_view cut) {
  const Node output{Node::Kind::kOutput, "output", {.node = NodeToCutAt(network, cut).name}};
  std::erase_if(network.nodes, [](const Node& node) { return node.kind == Node::Kind::kOutput; });
  network.nodes.push_back(output);
  ApplyEdits(network, "remove-orphans");
  return network;
}

Network LayersAbove(Network network, std::string_view cut, int subsampling) {
  Node& input = NodeToCutAt(network, cut);
  input = {.name = input.name, .dim = network.Dim(input)};
  ApplyEdits(network, "remove-orphans remove-orphan-inputs=true");
  Require(std::ranges::count(network.nodes, Node::Kind::kInput, &Node::kind) == 1 &&
              network.FindNode(cut) != Network::kNone,
          "the layers above {} also read what lies below it", Quote(cut));
  RenameNode(network, std::string(cut), "input");
  ValidateNetwork(network, "the upper layers");

  Require(subsampling == 1 || ReadsOnlyOwnFrames(Dataflow(network)),
          "the layers above {} have time offsets, so their frames cannot be subsampled",
          Quote(cut));
  for (NamedComponent& named : network.components) {
    const int stride = named.component->GetTraits().sequence_stride;
    Require(stride % subsampling == 0, "the time-stride of {} is no multiple of {}",
            Quote(named.name), subsampling);
    if (stride > 0) SetOption(*named.component, "time-stride", CeilDivide(stride, subsampling));
  }
  return network;
}

}  // namespace jebena
