#include "decode/best-path.h"

#include <algorithm>

namespace jebena {

Path BestPath(const Lattice& lattice) {
  // The best path from a state to the end.
  struct Backward {
    std::pair<double, double> costs{kInfiniteCost, 0};  // The total, and its graph part.
    const Lattice::Arc* arc = nullptr;                  // Null to end here.
  };
  std::vector<Backward> best(lattice.states.size());
  std::vector<int> order = TopologicalOrder(lattice);
  std::reverse(order.begin(), order.end());
  for (const int from : order) {
    const auto consider = [&](const Lattice::Weight& weight, const Lattice::Arc* arc) {
      auto costs = arc != nullptr ? best[arc->to].costs : std::pair(0.0, 0.0);
      costs.first += double{weight.graph} + weight.acoustic;
      costs.second += weight.graph;
      if (costs < best[from].costs) best[from] = {costs, arc};
    };
    const Lattice::State& state = lattice.states[from];
    if (state.is_final()) consider(*state.final_weight, nullptr);
    for (const Lattice::Arc& arc : state.arcs) consider(arc.weight, &arc);
  }
  if (lattice.empty() || best[lattice.start].costs.first == kInfiniteCost) {
    throw ItemError("the lattice has no path");
  }

  Path path;
  int state = lattice.start;
  while (const Lattice::Arc* arc = best[state].arc) {
    if (arc->word != kEpsilon) path.words.push_back(arc->word);
    path.weight.Extend(arc->weight);
    state = arc->to;
  }
  path.weight.Extend(*lattice.states[state].final_weight);
  return path;
}

}  // namespace jebena
