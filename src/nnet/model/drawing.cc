// nnet-draw.
#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/text.h"
#include "nnet/components/tensors.h"
#include "nnet/model/model-info.h"
#include "nnet/plan/context.h"
#include "nnet/plan/rows.h"

namespace jebena {
namespace {

using Kind = Descriptor::Kind;

// Supplies a long window of every input, and sees how much shorter that of each node is. A
// node that no output needs is left out.
std::map<std::string, Context> NodeContexts(const Network& network) {
  constexpr int kHalfWindow = 1024;
  constexpr int kMaxShifts = 32;
  const Dataflow flow(network);
  std::map<std::string, Context> contexts;
  for (int shift = 0; shift < std::min(ModulusOf(network), kMaxShifts); ++shift) {
    const int first = shift - kHalfWindow;
    const int last = shift + kHalfWindow;
    SequenceRequest request;
    for (const Node& node : network.nodes) {
      if (node.kind == Node::Kind::kInput) {
        request.inputs.push_back({flow.Input(node.name), SlotSet::Range(first, last)});
      } else if (node.kind == Node::Kind::kOutput) {
        request.outputs.push_back({flow.Output(node.name), SlotSet::Range(2 * first, 2 * last)});
      }
    }
    const std::vector<SlotSet> computable = ComputableSlots(flow, request);
    for (int v = 0; v < flow.size(); ++v) {
      const bool is_node = flow[v].kind == Vertex::Kind::kComponent || flow.IsOutput(v);
      if (!is_node || computable[v].empty()) continue;
      const auto [earliest, latest] = computable[v].TimeSpan();
      if (earliest == latest) continue;  // It is read at one time only, as an i-vector is.
      Context& context = contexts[flow[v].name];
      context = {std::max(context.left, earliest - first), std::max(context.right, last - latest)};
    }
  }
  return contexts;
}

struct Edge {
  std::vector<std::string> reads;
  bool is_optional = true;
};

// Where a descriptor reads, as a formula in t.
struct Route {
  std::string base = "t";
  int offset = 0;
  std::string remarks;
  bool is_optional = false;

  [[nodiscard]] std::string Time() const {
    return offset == 0 ? base : fmt::format("{}{:+}", base, offset);
  }
};

void CollectEdges(const Descriptor& descriptor, Route route, std::map<std::string, Edge>& edges) {
  const auto rebase = [&](std::string base) {
    route.base = std::move(base);
    route.offset = 0;
  };
  const Kind kind = descriptor.kind;
  if (kind == Kind::kNode) {
    Edge& edge = edges[descriptor.node];
    edge.reads.push_back(route.Time() + route.remarks);
    edge.is_optional = edge.is_optional && route.is_optional;
  }
  if (kind == Kind::kOffset)
    route.offset = std::clamp(route.offset + descriptor.number, -kMaxTime, kMaxTime);
  if (kind == Kind::kRound && descriptor.number > 1)
    rebase(fmt::format("round({}, {})", route.Time(), descriptor.number));
  if (kind == Kind::kReplaceT) rebase(fmt::format("t={}", descriptor.number));
  if (kind == Kind::kReplaceX) route.remarks += fmt::format(" x={}", descriptor.number);
  if (descriptor.dx != 0) route.remarks += fmt::format(" x{:+}", descriptor.dx);
  if (kind == Kind::kScale) route.remarks += fmt::format(" * {:g}", descriptor.value);
  if (kind == Kind::kIfDefined || kind == Kind::kFailover) route.is_optional = true;
  for (const Descriptor& operand : descriptor.operands) CollectEdges(operand, route, edges);
}

std::string DrawEdges(const Node& node) {
  std::map<std::string, Edge> edges;
  if (node.kind != Node::Kind::kInput) CollectEdges(node.input, {}, edges);
  std::string text;
  for (const auto& [source, edge] : edges) {
    const std::string label = Join(edge.reads, ", ");
    text += fmt::format("  \"{}\" -> \"{}\" [label=\"{}\"{}];\n", source, node.name,
                        label == "t" ? "" : ' ' + label, edge.is_optional ? ", style=dashed" : "");
  }
  return text;
}

std::string DrawNode(const Network& network, const Node& node,
                     const std::map<std::string, Context>& contexts) {
  std::vector<std::string> lines = {node.name};
  std::string_view look = "shape=ellipse, fillcolor=lightyellow";
  if (node.kind == Node::Kind::kDimRange) {
    lines.push_back(
        fmt::format("columns {} to {}", node.dim_offset, node.dim_offset + node.dim - 1));
    look = "fillcolor=whitesmoke";
  } else if (node.kind == Node::Kind::kComponent) {
    const Component& component = network.ComponentAt(node);
    const std::string_view type = component.Type();
    lines.emplace_back(type.substr(0, type.rfind("Component")));
    if (const int64_t count = ParameterCount(component); count > 0)
      lines.back() += fmt::format(", {} parameters", count);
    look = component.update() ? "fillcolor=lightblue" : "fillcolor=white";
  }
  lines.push_back(fmt::format("dim {}", network.Dim(node)));
  if (const auto found = contexts.find(node.name); found != contexts.end()) {
    lines.back() +=
        fmt::format(", context {} left, {} right", found->second.left, found->second.right);
  }
  return fmt::format("  \"{}\" [label=\"{}\", {}];\n", node.name, Join(lines, "\\n"), look);
}

}  // namespace

// Names hold no quotes or backslashes, so nothing needs escaping.
std::string DrawNetwork(const Network& network) {
  std::string text = fmt::format(
      "digraph network {{\n  label=\"{} parameters\";\n  node [shape=box, style=filled];\n",
      ParameterCount(network));
  const std::map<std::string, Context> contexts = NodeContexts(network);
  for (const Node& node : network.nodes) text += DrawNode(network, node, contexts);
  for (const Node& node : network.nodes) text += DrawEdges(node);
  return text + "}\n";
}

}  // namespace jebena
