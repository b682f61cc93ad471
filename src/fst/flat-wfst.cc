#include "fst/flat-wfst.h"

#include <algorithm>

#include "base/error.h"

namespace jebena {

FlatWfst FlatWfst::From(const Wfst& graph) {
  FlatWfst flat{.start = graph.start};
  for (const Wfst::State& state : graph.states) {
    flat.AddState(state.final_cost, Size(state.arcs));
    flat.arcs.insert(flat.arcs.end(), state.arcs.begin(), state.arcs.end());
  }
  return flat;
}

Wfst FlatWfst::Unflattened() const {
  Wfst graph{.start = start};
  graph.states.reserve(num_states());
  for (int state = 0; state < num_states(); ++state) {
    graph.states.push_back({{ArcsOf(state).begin(), ArcsOf(state).end()}, final_costs[state]});
  }
  return graph;
}

std::span<const Wfst::Arc> FlatWfst::ArcsWith(int state, int input) const {
  const std::span<const Wfst::Arc> all = ArcsOf(state);
  auto end = std::partition_point(all.begin(), all.end(),
                                  [&](const Wfst::Arc& arc) { return arc.input < input; });
  const auto first = end;
  while (end != all.end() && end->input == input) ++end;
  return {first, end};
}

void FlatWfst::AddState(float final_cost, int64_t count) {
  Require(count >= 0 && count <= std::numeric_limits<int>::max() - first_arcs.back(),
          "a graph has from 0 to 2^31 - 1 arcs, but state {} adds {}", num_states(), count);
  final_costs.push_back(final_cost);
  first_arcs.push_back(first_arcs.back() + static_cast<int>(count));
}

void FlatWfst::SortArcs(int Wfst::Arc::*label) {
  for (int state = 0; state < num_states(); ++state) {
    const std::span own(arcs.begin() + first_arcs[state], arcs.begin() + first_arcs[state + 1]);
    if (!std::ranges::is_sorted(own, {}, label)) std::ranges::stable_sort(own, {}, label);
  }
}

void FlatWfst::RemoveArcs(const std::function<bool(const Wfst::Arc&)>& is_unwanted) {
  int kept = 0;
  for (int state = 0, arc = 0; state < num_states(); ++state) {
    for (; arc < first_arcs[state + 1]; ++arc) {
      if (!is_unwanted(arcs[arc])) arcs[kept++] = arcs[arc];
    }
    first_arcs[state + 1] = kept;
  }
  arcs.resize(kept);
}

std::vector<int> EpsilonDepths(const FlatWfst& graph) {
  std::vector<int> arcs_in(graph.num_states());
  for (const Wfst::Arc& arc : graph.arcs) arcs_in[arc.to] += arc.input == kEpsilon ? 1 : 0;
  std::vector<int> order;
  order.reserve(arcs_in.size());
  for (int state = 0; state < graph.num_states(); ++state) {
    if (arcs_in[state] == 0) order.push_back(state);
  }
  std::vector<int> depths(arcs_in.size());
  for (size_t i = 0; i < order.size(); ++i) {
    for (const Wfst::Arc& arc : graph.ArcsOf(order[i])) {
      if (arc.input != kEpsilon) continue;
      depths[arc.to] = std::max(depths[arc.to], depths[order[i]] + 1);
      if (--arcs_in[arc.to] == 0) order.push_back(arc.to);
    }
  }
  Require(order.size() == depths.size(), "the graph has a cycle of arcs that take no frame");
  return depths;
}

}  // namespace jebena
