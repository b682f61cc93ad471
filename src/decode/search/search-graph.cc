#include "decode/search/search-graph.h"

#include <algorithm>
#include <deque>

namespace jebena {

SearchGraph::SearchGraph(const Wfst& graph, const TransitionModel& model) : start_(graph.start) {
  size_t num_arcs = 0;
  for (const Wfst::State& state : graph.states) num_arcs += state.arcs.size();
  Require(num_arcs <= std::numeric_limits<int>::max(), "the graph has more than 2^31 - 1 arcs");
  arcs_.reserve(num_arcs);
  labels_.reserve(num_arcs);
  const auto add = [&](const Wfst::Arc& arc, int pdf) {
    if (arc.cost == kInfiniteCost) return;
    arcs_.push_back({pdf, arc.cost, arc.to});
    labels_.push_back({arc.input, arc.output});
  };
  for (const Wfst::State& state : graph.states) {
    const int first_emitting = Size(arcs_);
    for (const Wfst::Arc& arc : state.arcs) {
      if (arc.input != kEpsilon) add(arc, model.TransitionOf(arc.input).pdf);
    }
    const int first_epsilon = Size(arcs_);
    for (const Wfst::Arc& arc : state.arcs) {
      if (arc.input == kEpsilon) add(arc, 0);
    }
    states_.push_back({first_emitting, first_epsilon, Size(arcs_), 0});
    final_costs_.push_back(state.final_cost);
  }
  MeasureDepths();
}

void SearchGraph::MeasureDepths() {
  std::vector<int> arcs_in(states_.size());
  for (const State& state : states_) {
    for (int arc = state.first_epsilon; arc < state.end; ++arc) ++arcs_in[arcs_[arc].to];
  }
  std::vector<int> order;
  for (int state = 0; state < Size(states_); ++state) {
    if (arcs_in[state] == 0) order.push_back(state);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    const State& state = states_[order[i]];
    max_depth_ = std::max(max_depth_, state.depth);
    for (int arc = state.first_epsilon; arc < state.end; ++arc) {
      const int to = arcs_[arc].to;
      states_[to].depth = std::max(states_[to].depth, state.depth + 1);
      if (--arcs_in[to] == 0) order.push_back(to);
    }
  }
  Require(order.size() == states_.size(), "the graph has a cycle of arcs that take no frame");
}

std::optional<int> SearchGraph::FewestFrames() const {
  if (start_ == Wfst::kNoState) return std::nullopt;
  std::vector<bool> is_done(states_.size());
  std::deque<std::pair<int, int>> queue = {{start_, 0}};  // States, by their frames.
  while (!queue.empty()) {
    const auto [number, frames] = queue.front();
    queue.pop_front();
    if (final_costs_[number] != kInfiniteCost) return frames;
    if (is_done[number]) continue;
    is_done[number] = true;
    const State& state = states_[number];
    for (int arc = state.first_emitting; arc < state.end; ++arc) {
      if (arc < state.first_epsilon) {
        queue.emplace_back(arcs_[arc].to, frames + 1);
      } else {
        queue.emplace_front(arcs_[arc].to, frames);
      }
    }
  }
  return std::nullopt;
}

}  // namespace jebena
