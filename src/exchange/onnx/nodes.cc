#include "exchange/onnx/nodes.h"

#include "base/text.h"

namespace jebena::exporting {

Nodes::Nodes(const Network& network) : network_(network) {
  for (int node = 0; node < size(); ++node) numbers_[(*this)[node].name] = node;
}

const Component* Nodes::ComponentOf(int node) const {
  if ((*this)[node].kind != Node::Kind::kComponent) return nullptr;
  return &network_.ComponentAt((*this)[node]);
}

std::optional<Window> Nodes::PoolingOf(int node) const {
  const Component* component = ComponentOf(node);
  const std::optional<Window> window =
      component != nullptr ? component->InputWindow() : std::nullopt;
  return window && !window->required ? window : std::nullopt;
}

int Nodes::SequenceStrideOf(int node) const {
  const Component* component = ComponentOf(node);
  return component != nullptr ? component->GetTraits().sequence_stride : 0;
}

std::vector<Tap> Nodes::TapsOf(int node) const {
  if ((*this)[node].kind == Node::Kind::kInput || PoolingOf(node)) return {};
  const Component* component = ComponentOf(node);
  if (component == nullptr) return {Tap()};
  std::vector<Tap> taps;
  if (const std::optional<Window> window = component->InputWindow()) {
    const auto [first_required, last_required] = window->required.value();
    for (int offset = window->first; offset <= window->last; offset += window->step) {
      taps.push_back({offset, offset >= first_required && offset <= last_required});
    }
  } else if (!component->GetTraits().ignores_input) {
    for (const int offset : component->TimeOffsets()) {
      taps.push_back({offset, component->RequiresTimeOffset(offset)});
    }
  }
  return taps;
}

std::vector<Edge> Nodes::EdgesOf(int node) const {
  std::vector<Edge> edges;
  if (PoolingOf(node)) AddEdges((*this)[node].input, std::nullopt, edges);
  for (const Tap& tap : TapsOf(node)) AddEdges((*this)[node].input, tap.offset, edges);
  return edges;
}

void Nodes::AddEdges(const Descriptor& descriptor, std::optional<int64_t> shift,
                     std::vector<Edge>& edges) const {
  using Kind = Descriptor::Kind;
  const Kind kind = descriptor.kind;
  if (kind == Kind::kNode) edges.push_back({Find(descriptor.node), shift});
  if (kind == Kind::kOffset && shift) *shift += descriptor.number;
  if (kind == Kind::kRound || kind == Kind::kReplaceT || kind == Kind::kSwitch) shift.reset();
  for (const Descriptor& operand : descriptor.operands) AddEdges(operand, shift, edges);
}

std::string Nodes::CannotExport(int node) const {
  return "cannot export the node " + Quote((*this)[node].name);
}

}  // namespace jebena::exporting
