#include "decode/search/search-graph.h"

#include <algorithm>
#include <deque>

namespace jebena {

SearchGraph::SearchGraph(FlatWfst graph, const TransitionModel& model)
    : start_(graph.start),
      arcs_(std::move(graph.arcs)),
      final_costs_(std::move(graph.final_costs)) {
  for (int id = 1; id <= model.num_ids(); ++id) pdfs_.push_back(model.TransitionOf(id).pdf);
  states_.reserve(final_costs_.size());
  for (int state = 0; state < Size(final_costs_); ++state) {
    const int first = graph.first_arcs[state];
    const int end = graph.first_arcs[state + 1];
    const auto epsilons =
        std::partition(arcs_.begin() + first, arcs_.begin() + end,
                       [](const Wfst::Arc& arc) { return arc.input != kEpsilon; });
    states_.push_back({first, static_cast<int>(epsilons - arcs_.begin()), end, 0});
  }
  ComputeEpsilonDepths();
}

void SearchGraph::ComputeEpsilonDepths() {
  std::vector<int> arcs_in(states_.size());
  for (const State& state : states_) {
    for (int arc = state.first_epsilon; arc < state.end; ++arc) ++arcs_in[arcs_[arc].to];
  }
  std::vector<int> order;
  order.reserve(states_.size());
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
