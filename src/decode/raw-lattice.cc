#include "decode/raw-lattice.h"

#include <algorithm>

#include "decode/best-path.h"

namespace jebena {

// An arc becomes a chain with one id on each link. Its inner states follow the arc's source.
RawLattice RawLattice::From(const Lattice& lattice, const PathScales& scales) {
  std::vector<double> to_end = BackwardCosts(lattice, scales);
  to_end.push_back(0);
  const auto arcs_of = [&](const Lattice::State& state) {
    std::vector<Lattice::Arc> arcs = state.arcs;
    if (state.is_final()) arcs.push_back({kEpsilon, *state.final_weight, Size(lattice.states)});
    return arcs;
  };
  std::vector<int> numbers = {0};
  for (const Lattice::State& state : lattice.states) {
    numbers.push_back(numbers.back() + 1);
    for (const Lattice::Arc& arc : arcs_of(state)) numbers.back() += Size(arc.weight.ids);
  }
  RawLattice raw{.frames = Size(jebena::BestPath(lattice).weight.ids)};
  for (int from = 0; from < Size(lattice.states); ++from) {
    const std::vector<Lattice::Arc> arcs = arcs_of(lattice.states[from]);
    int inner = numbers[from] + 1;
    for (const Lattice::Arc& arc : arcs) {
      const auto extra_cost =
          static_cast<float>(scales.CostOf(arc) + to_end[arc.to] - to_end[from]);
      raw.arcs.push_back({kEpsilon, arc.word, arc.weight.graph, arc.weight.acoustic, extra_cost,
                          arc.weight.ids.empty() ? numbers[arc.to] : inner});
      inner += Size(arc.weight.ids);
    }
    raw.first_arcs.push_back(Size(raw.arcs));
    for (const Lattice::Arc& arc : arcs) {
      for (const int& id : arc.weight.ids) {
        const bool is_last = &id == &arc.weight.ids.back();
        raw.arcs.push_back({.id = id, .to = is_last ? numbers[arc.to] : Size(raw.first_arcs)});
        raw.first_arcs.push_back(Size(raw.arcs));
      }
    }
  }
  raw.first_arcs.push_back(Size(raw.arcs));
  return raw;
}

RawLattice RawLattice::BestPath() const {
  RawLattice path{.frames = frames, .is_partial = is_partial};
  for (int state = 0; state != last_state();) {
    Arc& arc = path.arcs.emplace_back(std::ranges::min(ArcsOf(state), {}, &Arc::extra_cost));
    state = std::exchange(arc.to, Size(path.arcs));
    path.first_arcs.push_back(Size(path.arcs));
  }
  path.first_arcs.push_back(Size(path.arcs));
  return path;
}

Lattice RawLattice::ToLattice() const {
  Lattice lattice{0, std::vector<Lattice::State>(last_state())};
  for (int state = 0; state < last_state(); ++state) {
    for (const Arc& arc : ArcsOf(state)) {
      Lattice::Weight weight{arc.graph, arc.acoustic};
      if (arc.id != kEpsilon) weight.ids = {arc.id};
      if (arc.to == last_state()) {  // Such an arc has no word.
        lattice.states[state].final_weight = std::move(weight);
      } else {
        lattice.states[state].arcs.push_back({arc.word, std::move(weight), arc.to});
      }
    }
  }
  return lattice;
}

}  // namespace jebena
