// A network is a value: its nodes, and its components with their parameters, all on the host.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/components/component.h"
#include "nnet/network/node.h"

namespace jebena {

struct NamedComponent {
  NamedComponent(std::string name_in, std::unique_ptr<Component> component_in)
      : name(std::move(name_in)), component(std::move(component_in)) {}
  NamedComponent(const NamedComponent& other)
      : name(other.name), component(other.component->Clone()) {}
  NamedComponent(NamedComponent&&) = default;
  NamedComponent& operator=(const NamedComponent& other) { return *this = NamedComponent(other); }
  NamedComponent& operator=(NamedComponent&&) = default;
  ~NamedComponent() = default;

  std::string name;
  std::unique_ptr<Component> component;
};

struct Network {
  static constexpr int kNone = -1;

  // These give kNone for an unknown name.
  [[nodiscard]] int FindNode(std::string_view name) const;
  [[nodiscard]] int FindComponent(std::string_view name) const;

  [[nodiscard]] bool HasNode(Node::Kind kind, std::string_view name) const;

  // The component that `node` applies, which must exist.
  [[nodiscard]] const Component& ComponentAt(const Node& node) const;

  [[nodiscard]] bool UsesComponent(std::string_view name) const;

  // The number of columns of a value.
  [[nodiscard]] int Dim(const Node& node) const;
  [[nodiscard]] int Dim(const Descriptor& descriptor) const;
  // Throws if there is no node of that name.
  [[nodiscard]] int Dim(std::string_view node_name) const;

  std::vector<Node> nodes;
  std::vector<NamedComponent> components;
};

// Throws if the network has no output node of that name.
int OutputDim(const Network& network, std::string_view name);

bool HasBatchNorm(const Network& network);

// Its readers follow it.
void RenameNode(Network& network, const std::string& from, const std::string& to);

enum class Mode { kTraining, kTest };

void SetBatchNormMode(Network& network, Mode mode);
void SetDropoutMode(Network& network, Mode mode);
// Both of those.
void SetTestMode(Network& network);

// Each matching trainable component gets `rate` times its own factor.
void SetLearningRate(Network& network, float rate, std::string_view pattern = "*");

// All but those of batch-norm in test mode.
void ZeroStatistics(Network& network);

// Its parameters keep their shapes, but are zeros that take no memory.
Network WithoutParameters(Network network);

// These act on parameters and statistics, component by component.
void Scale(Network& network, float factor);
void AddScaled(Network& network, const Network& other, float factor);

}  // namespace jebena
