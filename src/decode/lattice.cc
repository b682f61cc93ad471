#include "decode/lattice.h"

#include <algorithm>

namespace jebena {

void Lattice::Weight::Extend(const Weight& next) {
  graph += next.graph;
  acoustic += next.acoustic;
  ids.insert(ids.end(), next.ids.begin(), next.ids.end());
}

std::vector<int> TopologicalOrder(const Lattice& lattice) {
  if (lattice.empty()) return {};
  std::vector<int> arcs_in(lattice.states.size());
  std::vector<int> reached = {lattice.start};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Lattice::Arc& arc : lattice.states[reached[i]].arcs) {
      Require(arc.to != lattice.start, "the lattice has a cycle");
      if (arcs_in[arc.to]++ == 0) reached.push_back(arc.to);
    }
  }
  std::vector<int> order = {lattice.start};
  for (size_t i = 0; i < order.size(); ++i) {
    for (const Lattice::Arc& arc : lattice.states[order[i]].arcs) {
      if (--arcs_in[arc.to] == 0) order.push_back(arc.to);
    }
  }
  Require(order.size() == reached.size(), "the lattice has a cycle");
  return order;
}

Lattice TopologicallySorted(Lattice lattice) {
  const std::vector<int> order = TopologicalOrder(lattice);
  return order.empty() ? Lattice() : StateSort(std::move(lattice), order);
}

Lattice Compacted(const Lattice& lattice) {
  std::vector<int> order = TopologicalOrder(lattice);
  std::vector<bool> is_coaccessible(lattice.states.size());
  std::vector<int> arcs_in(lattice.states.size());
  std::reverse(order.begin(), order.end());
  for (const int from : order) {
    is_coaccessible[from] = lattice.states[from].is_final();
    for (const Lattice::Arc& arc : lattice.states[from].arcs) {
      if (is_coaccessible[arc.to]) is_coaccessible[from] = true;
      ++arcs_in[arc.to];
    }
  }
  const auto is_inside_chain = [&](int number) {
    const Lattice::State& state = lattice.states[number];
    return arcs_in[number] == 1 && !state.is_final() && state.arcs.size() == 1 &&
           state.arcs[0].word == kEpsilon;
  };
  if (lattice.empty() || !is_coaccessible[lattice.start]) return {};

  Lattice result{lattice.start, std::vector<Lattice::State>(lattice.states.size())};
  for (const int from : order) {
    if (is_inside_chain(from)) continue;
    result.states[from].final_weight = lattice.states[from].final_weight;
    for (Lattice::Arc arc : lattice.states[from].arcs) {
      if (!is_coaccessible[arc.to]) continue;
      while (is_inside_chain(arc.to)) {
        const Lattice::Arc& next = lattice.states[arc.to].arcs[0];
        arc.weight.Extend(next.weight);
        arc.to = next.to;
      }
      result.states[from].arcs.push_back(std::move(arc));
    }
  }
  return TopologicallySorted(std::move(result));
}

}  // namespace jebena
