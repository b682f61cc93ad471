#include "nnet/network/node.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "nnet/components/component.h"

namespace jebena {
namespace {

Descriptor ParseInput(ConfigLine& statement) {
  const auto text = statement.Get<std::string>("input");
  return WithContext("input", [&] { return ParseDescriptor(text); });
}

constexpr std::array<std::string_view, 3> kObjectives = {"linear", "quadratic", "softmax"};

ObjectiveKind ParseObjective(const std::string& word) {
  const auto* found = std::ranges::find(kObjectives, word);
  Require(found != kObjectives.end(), "objective: expected linear, quadratic or softmax, found {}",
          Quote(word));
  return static_cast<ObjectiveKind>(found - kObjectives.begin());
}

Node::Kind ParseKind(const std::string& keyword) {
  if (keyword == "input-node") return Node::Kind::kInput;
  if (keyword == "component-node") return Node::Kind::kComponent;
  if (keyword == "dim-range-node") return Node::Kind::kDimRange;
  if (keyword == "output-node") return Node::Kind::kOutput;
  throw Error(
      "expected component, input-node, component-node, dim-range-node or output-node, found {}",
      Quote(keyword));
}

}  // namespace

std::string_view NameOf(ObjectiveKind objective) {
  return kObjectives[static_cast<int>(objective)];
}

Node ParseNode(ConfigLine& statement) {
  Node node{.kind = ParseKind(statement.keyword()), .name = statement.GetName("name")};
  switch (node.kind) {
    case Node::Kind::kDimRange:
      node.input.node = statement.GetName("input-node");
      node.dim_offset = statement.Get<int>("dim-offset");
      [[fallthrough]];
    case Node::Kind::kInput:
      node.dim = statement.Get<int>("dim");
      RequireDim("dim", node.dim);
      break;
    case Node::Kind::kComponent:
      node.component = statement.GetName("component");
      node.input = ParseInput(statement);
      break;
    case Node::Kind::kOutput:
      node.input = ParseInput(statement);
      node.objective = ParseObjective(statement.Get<std::string>("objective", "linear"));
      if (node.objective == ObjectiveKind::kSoftmax) node.margin = statement.Get("margin", 0.0F);
      break;
  }
  statement.RequireAllUsed();
  return node;
}

std::string NodeStatement(const Node& node, std::string_view details) {
  switch (node.kind) {
    case Node::Kind::kInput:
      return fmt::format("input-node name={} dim={}", node.name, node.dim);
    case Node::Kind::kComponent:
      return fmt::format("component-node name={} component={} input={}{}", node.name,
                         node.component, ToString(node.input), details);
    case Node::Kind::kDimRange:
      return fmt::format("dim-range-node name={} input-node={} dim-offset={} dim={}", node.name,
                         node.input.node, node.dim_offset, node.dim);
    case Node::Kind::kOutput:
      break;
  }
  return fmt::format("output-node name={} input={}{} objective={}{}", node.name,
                     ToString(node.input), details, NameOf(node.objective),
                     node.margin == 0 ? "" : fmt::format(" margin={}", node.margin));
}

}  // namespace jebena
