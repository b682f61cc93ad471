#include "nnet/network/validate.h"

#include <algorithm>
#include <string>
#include <unordered_set>

#include "base/integers.h"
#include "base/text.h"
#include "nnet/network/cycles.h"

namespace jebena {
namespace {

// For each node, those that it reads in a way that `counts(reader, name)`.
template <class Predicate>
Edges SourcesWhere(const Network& network, const Predicate& counts) {
  Edges sources(network.nodes.size());
  for (int i = 0; i < Size(network.nodes); ++i) {
    ForEachSource(network.nodes[i], [&](const std::string& name) {
      if (counts(network.nodes[i], name)) sources[i].push_back(network.FindNode(name));
    });
  }
  return sources;
}

// Whether `descriptor` leads to the node `name` by a way that no operator `blocks`.
template <class Predicate>
bool LeadsTo(const Descriptor& descriptor, const std::string& name, const Predicate& blocks) {
  if (descriptor.kind == Descriptor::Kind::kNode) return descriptor.node == name;
  return !blocks(descriptor) &&
         std::ranges::any_of(descriptor.operands, [&](const Descriptor& operand) {
           return LeadsTo(operand, name, blocks);
         });
}

// Such as "a <- b <- a"; empty if there is no cycle.
std::string DescribeCycle(const Network& network, const Edges& sources) {
  const std::vector<int> cycle = FindCycle(sources);
  std::string path;
  for (const int node : cycle) path += network.nodes[node].name + " <- ";
  return cycle.empty() ? path : path + network.nodes[cycle.front()].name;
}

// A recurrence must move in time, and must be able to start.
void ValidateCycles(const Network& network) {
  using Kind = Descriptor::Kind;
  const auto offsets_of = [&](const Node& node) -> std::vector<int> {
    if (node.kind != Node::Kind::kComponent) return {0};
    const Component& component = network.ComponentAt(node);
    return component.GetTraits().ignores_input ? std::vector<int>() : component.TimeOffsets();
  };
  const auto has_no_delay = [&](const Node& reader, const std::string& name) {
    return std::ranges::count(offsets_of(reader), 0) > 0 &&
           LeadsTo(reader.input, name, [](const Descriptor& step) {
             return step.kind == Kind::kOffset && step.number != 0;
           });
  };
  const auto is_required = [&](const Node& reader, const std::string& name) {
    return !offsets_of(reader).empty() && LeadsTo(reader.input, name, [](const Descriptor& step) {
      return step.kind == Kind::kIfDefined || step.kind == Kind::kFailover ||
             step.kind == Kind::kSwitch;
    });
  };
  const std::string instant = DescribeCycle(network, SourcesWhere(network, has_no_delay));
  Require(instant.empty(), "these nodes form a cycle with no delay: {}", instant);
  const std::string endless = DescribeCycle(network, SourcesWhere(network, is_required));
  Require(endless.empty(), "these nodes form a cycle that needs IfDefined or Failover to start: {}",
          endless);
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
  const int given = network.Dim(node.input);
  if (node.kind == Node::Kind::kDimRange) {
    Require(node.dim_offset >= 0 && node.dim_offset <= given - node.dim,
            "dim-offset={} and dim={} do not fit in the dim {} of {}", node.dim_offset, node.dim,
            given, Quote(node.input.node));
  } else if (node.kind == Node::Kind::kComponent) {
    const int wanted = network.ComponentAt(node).InputDim();
    Require(given == wanted, "its input has dim {}, but component {} takes dim {}", given,
            Quote(node.component), wanted);
  }
}

}  // namespace

std::vector<bool> UsedNodes(const Network& network) {
  const Edges sources = SourcesWhere(network, [](const Node&, const std::string&) { return true; });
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
    const auto count = [&](Node::Kind kind) {
      return std::ranges::count(network.nodes, kind, &Node::kind);
    };
    Require(count(Node::Kind::kInput) > 0, "the network has no input node");
    Require(count(Node::Kind::kOutput) > 0, "the network has no output node");
    ValidateCycles(network);
  });
}

}  // namespace jebena
