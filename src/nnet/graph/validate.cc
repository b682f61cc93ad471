#include "nnet/graph/validate.h"

#include <algorithm>
#include <string>
#include <unordered_set>

#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

using Edges = std::vector<std::vector<int>>;  // For each node, those that it reads.

Edges AllSources(const Network& network) {
  Edges sources(network.nodes.size());
  for (int i = 0; i < Size(network.nodes); ++i) {
    ForEachSource(network.nodes[i],
                  [&](const std::string& name) { sources[i].push_back(network.FindNode(name)); });
  }
  return sources;
}

// Whether `descriptor` reads the node `name` at the time that it is asked for.
bool ReadsWithoutDelay(const Descriptor& descriptor, const std::string& name) {
  if (descriptor.kind == Descriptor::Kind::kNode) return descriptor.node == name;
  if (descriptor.kind == Descriptor::Kind::kOffset && descriptor.number != 0) return false;
  return std::any_of(descriptor.operands.begin(), descriptor.operands.end(),
                     [&](const Descriptor& operand) { return ReadsWithoutDelay(operand, name); });
}

// Each node of `cycle` reads the next, and the last reads the first.
Error CycleError(const Network& network, const std::vector<int>& cycle) {
  std::string path;
  bool has_delay = false;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const Node& node = network.nodes[cycle[i]];
    path += node.name + " <- ";
    has_delay |= !ReadsWithoutDelay(node.input, network.nodes[cycle[(i + 1) % cycle.size()]].name);
  }
  path += network.nodes[cycle.front()].name;
  return has_delay ? Error("Jebena cannot run recurrent networks yet, and this is one: {}", path)
                   : Error("these nodes form a cycle with no delay: {}", path);
}

void ValidateSource(const Network& network, const Node& reader, const std::string& name) {
  const int index = network.FindNode(name);
  Require(index != Network::kNone, "there is no node {}", Quote(name));
  const Node::Kind kind = network.nodes[index].kind;
  Require(kind != Node::Kind::kOutput, "{} is an output node, which cannot be read", Quote(name));
  Require(kind != Node::Kind::kDimRange || reader.kind != Node::Kind::kDimRange,
          "{} is a dim-range node itself", Quote(name));
}

void ValidateNames(const Network& network, const Node& node) {
  Require(&network.nodes[network.FindNode(node.name)] == &node,
          "the name is taken by another node");
  ForEachSource(node, [&](const std::string& name) { ValidateSource(network, node, name); });
  if (node.kind != Node::Kind::kComponent) return;
  Require(network.FindComponent(node.component) != Network::kNone, "there is no component {}",
          Quote(node.component));
  Require(network.FindNode(node.name + "_input") == Network::kNone,
          "it reserves the name {}_input, which another node has", node.name);
}

void ValidateDims(const Network& network, const Node& node) {
  if (node.kind == Node::Kind::kInput) return;
  const int given = DescriptorDim(node.input, [&](const std::string& name) {
    return network.Dim(network.nodes[network.FindNode(name)]);
  });
  if (node.kind == Node::Kind::kDimRange) {
    Require(node.dim_offset >= 0 && node.dim_offset <= given - node.dim,
            "dim-offset={} and dim={} do not fit in the dim {} of {}", node.dim_offset, node.dim,
            given, Quote(node.input.node));
  } else if (node.kind == Node::Kind::kComponent) {
    const int wanted =
        network.components[network.FindComponent(node.component)].component->InputDim();
    Require(given == wanted, "its input has dim {}, but component {} takes dim {}", given,
            Quote(node.component), wanted);
  }
}

}  // namespace

// A depth-first search with a stack of its own, since a chain of nodes may be long.
std::vector<int> TopologicalOrder(const Network& network) {
  enum class State { kNew, kOpen, kDone };
  Edges unvisited = AllSources(network);
  std::vector<State> states(network.nodes.size(), State::kNew);
  std::vector<int> order;
  std::vector<int> path;
  const auto enter = [&](int node) {
    if (states[node] == State::kOpen) {
      throw CycleError(network, {std::find(path.begin(), path.end(), node), path.end()});
    }
    if (states[node] == State::kDone) return;
    states[node] = State::kOpen;
    path.push_back(node);
  };
  for (int root = 0; root < Size(network.nodes); ++root) {
    for (enter(root); !path.empty();) {
      if (std::vector<int>& sources = unvisited[path.back()]; !sources.empty()) {
        const int source = sources.back();
        sources.pop_back();
        enter(source);
      } else {
        states[path.back()] = State::kDone;
        order.push_back(path.back());
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<bool> UsedNodes(const Network& network) {
  const Edges sources = AllSources(network);
  std::vector<bool> used(network.nodes.size());
  std::vector<int> pending;
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (network.nodes[i].kind == Node::Kind::kOutput) pending.push_back(i);
  }
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if (used[node]) continue;
    used[node] = true;
    pending.insert(pending.end(), sources[node].begin(), sources[node].end());
  }
  return used;
}

void ValidateNetwork(const Network& network, std::string_view source) {
  for (const auto validate : {ValidateNames, ValidateDims}) {
    for (const Node& node : network.nodes) {
      WithContext(
          fmt::format("{}: node {}", node.origin.empty() ? source : node.origin, Quote(node.name)),
          [&] { validate(network, node); });
    }
  }
  WithContext(source, [&] {
    std::unordered_set<std::string_view> names;
    for (const NamedComponent& named : network.components) {
      Require(names.insert(named.name).second, "there are two components {}", Quote(named.name));
    }
    const auto has = [&](Node::Kind kind) {
      return std::any_of(network.nodes.begin(), network.nodes.end(),
                         [kind](const Node& node) { return node.kind == kind; });
    };
    Require(has(Node::Kind::kInput), "the network has no input node");
    Require(has(Node::Kind::kOutput), "the network has no output node");
    TopologicalOrder(network);
  });
}

}  // namespace jebena
