#include "nnet/network/network.h"

#include <algorithm>

#include "base/pages.h"
#include "base/text.h"
#include "nnet/components/tensors.h"

namespace jebena {
namespace {

template <class Item>
int FindByName(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? Network::kNone : static_cast<int>(found - items.begin());
}

void SetMode(Network& network, bool Traits::*family, Mode mode) {
  for (NamedComponent& named : network.components) {
    if (named.component->GetTraits().*family) {
      SetOption(*named.component, "test-mode", mode == Mode::kTest ? 1 : 0);
    }
  }
}

}  // namespace

int Network::FindNode(std::string_view name) const { return FindByName(nodes, name); }
int Network::FindComponent(std::string_view name) const { return FindByName(components, name); }

bool Network::HasNode(Node::Kind kind, std::string_view name) const {
  const int node = FindNode(name);
  return node != kNone && nodes[node].kind == kind;
}

const Component& Network::ComponentAt(const Node& node) const {
  return *components.at(FindComponent(node.component)).component;
}

bool Network::UsesComponent(std::string_view name) const {
  return std::ranges::find(nodes, name, &Node::component) != nodes.end();
}

int Network::Dim(const Node& node) const {
  if (node.kind == Node::Kind::kComponent) return ComponentAt(node).OutputDim();
  return node.kind == Node::Kind::kOutput ? Dim(node.input) : node.dim;
}

int Network::Dim(const Descriptor& descriptor) const {
  return DescriptorDim(descriptor, [this](const std::string& name) { return Dim(name); });
}

int Network::Dim(std::string_view node_name) const {
  const int node = FindNode(node_name);
  if (node == kNone) throw Error("the network has no node {}", Quote(node_name));
  return Dim(nodes[node]);
}

int OutputDim(const Network& network, std::string_view name) {
  Require(network.HasNode(Node::Kind::kOutput, name), "the network has no output node {}",
          Quote(name));
  return network.Dim(name);
}

bool HasBatchNorm(const Network& network) {
  return std::ranges::any_of(network.components, [](const NamedComponent& named) {
    return named.component->GetTraits().is_batch_norm;
  });
}

void RenameNode(Network& network, const std::string& from, const std::string& to) {
  const auto rename = [&](std::string& name) {
    if (name == from) name = to;
  };
  for (Node& node : network.nodes) {
    rename(node.name);
    ForEachSource(node, rename);
  }
}

void SetBatchNormMode(Network& network, Mode mode) {
  SetMode(network, &Traits::is_batch_norm, mode);
}

void SetDropoutMode(Network& network, Mode mode) { SetMode(network, &Traits::is_random, mode); }

void SetTestMode(Network& network) {
  SetBatchNormMode(network, Mode::kTest);
  SetDropoutMode(network, Mode::kTest);
}

void SetLearningRate(Network& network, float rate, std::string_view pattern) {
  Require(rate >= 0, "a learning rate cannot be negative, found {}", rate);
  for (NamedComponent& named : network.components) {
    if (MatchesPattern(named.name, pattern)) named.component->SetLearningRate(rate);
  }
}

void ZeroStatistics(Network& network) {
  for (NamedComponent& named : network.components) {
    if (!named.component->GetTraits().statistics_frozen) ScaleStatistics(*named.component, 0);
  }
}

Network WithoutParameters(Network network) {
  for (NamedComponent& named : network.components) {
    for (const HostTensor& tensor : TensorsOf(*named.component, Field::Role::kParameter))
      ZeroAndRelease(tensor.values);
  }
  return network;
}

void Scale(Network& network, float factor) {
  for (NamedComponent& named : network.components) Scale(*named.component, factor);
}

void AddScaled(Network& network, const Network& other, float factor) {
  Require(network.components.size() == other.components.size(),
          "it has {} components, and the first model has {}", other.components.size(),
          network.components.size());
  for (size_t i = 0; i < other.components.size(); ++i) {
    WithContext("component " + Quote(other.components[i].name), [&] {
      AddScaled(*network.components[i].component, *other.components[i].component, factor);
    });
  }
}

}  // namespace jebena
