#include "decode/search/search-graph.h"

#include <algorithm>
#include <deque>

namespace jebena {

SearchGraph::SearchGraph(const TransitionModel& model, int max_depth) : max_depth_(max_depth) {
  for (int id = 1; id <= model.num_ids(); ++id) pdfs_.push_back(model.TransitionOf(id).pdf);
}

SearchGraph::SearchGraph(FlatWfst graph, const TransitionModel& model) : SearchGraph(model, 0) {
  const std::vector<int> depths = EpsilonDepths(graph);
  start_ = graph.start;
  arcs_ = std::move(graph.arcs);
  final_costs_ = std::move(graph.final_costs);
  states_.reserve(depths.size());
  for (int state = 0; state < Size(depths); ++state) {
    states_.push_back({.depth = depths[state]});
    max_depth_ = std::max(max_depth_, depths[state]);
    AssignArcs(state, graph.first_arcs[state], graph.first_arcs[state + 1]);
  }
}

void SearchGraph::AddState(float final_cost, int depth) {
  states_.push_back({.end = -1, .depth = depth});
  final_costs_.push_back(final_cost);
}

void SearchGraph::SetArcs(int state, std::span<const Wfst::Arc> arcs) {
  arcs_.insert(arcs_.end(), arcs.begin(), arcs.end());
  AssignArcs(state, Size(arcs_) - Size(arcs), Size(arcs_));
}

void SearchGraph::Clear() {
  states_.clear();
  arcs_.clear();
  final_costs_.clear();
}

void SearchGraph::AssignArcs(int state, int first, int end) {
  const auto epsilons = std::partition(arcs_.begin() + first, arcs_.begin() + end,
                                       [](const Wfst::Arc& arc) { return arc.input != kEpsilon; });
  states_[state] = {first, static_cast<int>(epsilons - arcs_.begin()), end, states_[state].depth};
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
