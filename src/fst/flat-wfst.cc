#include "fst/flat-wfst.h"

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

void FlatWfst::AddState(float final_cost, int64_t count) {
  Require(count >= 0 && count <= std::numeric_limits<int>::max() - first_arcs.back(),
          "a graph has from 0 to 2^31 - 1 arcs, but state {} adds {}", num_states(), count);
  final_costs.push_back(final_cost);
  first_arcs.push_back(first_arcs.back() + static_cast<int>(count));
}

}  // namespace jebena
