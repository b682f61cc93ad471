#include "exchange/onnx/bounds.h"

#include <utility>

namespace jebena::exporting {

Bounds::Bounds(const Nodes& nodes, const std::vector<std::vector<int>>& groups,
               const std::map<int, TimeRange>& supplied)
    : nodes_(nodes), bounds_(nodes.size(), TimeRange::Unbounded()) {
  for (const std::vector<int>& group : groups) {
    // Bounds hold after any round, and this many carry one all the way around a loop.
    bool has_changed = true;
    for (size_t round = 0; has_changed && round < group.size(); ++round) {
      has_changed = false;
      for (const int node : group) {
        const TimeRange bounds = supplied.contains(node) ? supplied.at(node) : FromSources(node);
        has_changed |= std::exchange(bounds_[node], bounds) != bounds;
      }
    }
  }
}

TimeRange Bounds::FromSources(int node) const {
  const Descriptor& input = nodes_[node].input;
  if (const std::optional<Window> window = nodes_.PoolingOf(node)) {
    if (window->is_whole_sequence) return TimeRange::Point(0);
    return Of(input).WithEndsShifted(-window->last, window->period - 1 - window->first);
  }
  TimeRange bounds = TimeRange::Unbounded();
  for (const Tap& tap : nodes_.TapsOf(node)) {
    if (tap.is_required) bounds = bounds.Intersection(Of(input).Shifted(-tap.offset));
  }
  return bounds;
}

TimeRange Bounds::Of(const Descriptor& descriptor) const {
  using Kind = Descriptor::Kind;
  const Kind kind = descriptor.kind;
  if (kind == Kind::kNode) return Of(nodes_.Find(descriptor.node));
  if (kind == Kind::kConst || kind == Kind::kIfDefined || kind == Kind::kReplaceT) {
    return TimeRange::Unbounded();
  }
  TimeRange bounds = Of(descriptor.operands.front());
  if (kind == Kind::kOffset) return bounds.Shifted(-descriptor.number);
  if (kind == Kind::kRound) return bounds.WithEndsShifted(0, descriptor.number - 1);
  const bool needs_all = kind != Kind::kFailover && kind != Kind::kSwitch;
  for (const Descriptor& operand : std::span(descriptor.operands).subspan(1)) {
    bounds = needs_all ? bounds.Intersection(Of(operand)) : bounds.Hull(Of(operand));
    bounds.step = 1;
  }
  return bounds;
}

}  // namespace jebena::exporting
