#include "nnet/model/fine-tuning.h"

#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "base/text.h"
#include "nnet/components/linear-map.h"
#include "nnet/components/tensors.h"
#include "nnet/network/edits.h"
#include "nnet/network/freezing.h"
#include "nnet/network/validate.h"

namespace jebena {
namespace {

// Of all layers together, if their weights had the size of new ones. Distillation's objective is
// steep, and longer steps make it oscillate.
constexpr float kMaxChange = 0.6F;
constexpr std::string_view kTeacherPrefix = "teacher.";

// The mean squared length of a row of the weights. A new layer has 1.
float WeightPower(Component& component) {
  // The rows of these two are no units.
  if (component.Type() == "LstmNonlinearityComponent" ||
      component.Type() == "TimeConvolutionComponent")
    return 1;
  const std::vector<HostTensor> tensors = TensorsOf(component, Field::Role::kParameter);
  if (tensors.empty() || std::min(tensors.front().rows, tensors.front().cols) <= 1) return 1;
  const std::span<const float> weights = tensors.front().values;
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  return squares > 0 ? static_cast<float>(squares / tensors.front().rows) : 1;
}

void PrepareComponent(std::unique_ptr<Component>& component, float max_change) {
  for (const char* option : {"self-repair-scale", "orthonormal-constraint"})
    SetOption(*component, option, 0);
  if (!component->update() || component->update()->learning_rate_factor == 0) return;
  if (component->Type() == "AffineComponent") {  // As merging leaves it.
    const LinearMap& merged = *AsLinearMap(component.get());
    component =
        MakeLinearMap("NaturalGradientAffineComponent", "", merged.weights(), merged.bias());
  }
  SetOption(*component, "use-natural-gradient", 1);
  const float power = WeightPower(*component);
  component->update() = {.learning_rate_factor = power,
                         .max_change = max_change * std::sqrt(power)};
}

}  // namespace

Network ForFineTuning(Network network) {
  std::erase_if(network.nodes, [](const Node& node) {
    return node.kind == Node::Kind::kOutput && node.name != "output";
  });
  Require(network.FindNode("output") != Network::kNone, R"(the network has no node "output")");
  ApplyEdits(network, "remove-orphans");
  SetTestMode(network);
  const auto layers = std::ranges::count_if(network.components, [](const NamedComponent& named) {
    return named.component->update().has_value();
  });
  for (NamedComponent& named : network.components)
    PrepareComponent(named.component, kMaxChange / std::sqrt(static_cast<float>(layers)));
  return network;
}

Network WithTeacher(Network student) {
  Network teacher = student;
  Freeze(teacher, "*");
  const auto rename = [&](std::string& name) {
    if (student.nodes[student.FindNode(name)].kind != Node::Kind::kInput)
      name.insert(0, kTeacherPrefix);
  };
  for (NamedComponent& named : teacher.components) {
    student.components.emplace_back(std::string(kTeacherPrefix) + named.name,
                                    std::move(named.component));
  }
  for (Node& node : teacher.nodes) {
    if (node.kind == Node::Kind::kInput) continue;
    ForEachSource(node, rename);
    if (node.kind == Node::Kind::kOutput) {
      node.input = ParseDescriptor(fmt::format(
          "Sum({}, Scale(-1, {}))", ToString(student.nodes[student.FindNode(node.name)].input),
          ToString(node.input)));
      node.name = kDistillationOutput;
      node.objective = ObjectiveKind::kQuadratic;
    } else {
      rename(node.name);
      if (!node.component.empty()) node.component.insert(0, kTeacherPrefix);
    }
    student.nodes.push_back(std::move(node));
  }
  ValidateNetwork(student, "the network with its teacher");
  return student;
}

Network Interpolated(Network original, Network tuned, float weight) {
  for (NamedComponent& named : original.components) {
    const int number = tuned.FindComponent(named.name);
    if (number == Network::kNone) continue;
    const std::vector<HostTensor> own = TensorsOf(*named.component, Field::Role::kParameter);
    const std::vector<HostTensor> other =
        TensorsOf(*tuned.components[number].component, Field::Role::kParameter);
    Require(std::ranges::equal(own, other,
                               [](const HostTensor& a, const HostTensor& b) {
                                 return a.rows == b.rows && a.cols == b.cols;
                               }),
            "component {} has another shape than in the original", Quote(named.name));
    for (int t = 0; t < Size(own); ++t) {
      std::ranges::transform(own[t].values, other[t].values, own[t].values.begin(),
                             [&](float a, float b) { return std::lerp(a, b, weight); });
    }
  }
  return original;
}

}  // namespace jebena
