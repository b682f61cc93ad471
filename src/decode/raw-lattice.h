// The raw (state-level) lattice: a state for each token that survives pruning. States are in
// topological order, and every path runs from state 0 to the last state.
#pragma once

#include <span>
#include <vector>

#include "decode/lattice-paths.h"

namespace jebena {

struct RawLattice {
  struct Arc {
    int id = kEpsilon;
    int word = kEpsilon;
    float graph = 0;
    float acoustic = 0;
    // Along a path these sum to its cost above the best path's. None is negative, and every state
    // has a path to the end on which all are 0.
    float extra_cost = 0;
    int to = 0;
  };

  // Of a lattice that is connected and sorted. The scales decide the extra costs.
  static RawLattice From(const Lattice& lattice, const PathScales& scales);

  [[nodiscard]] int last_state() const { return Size(first_arcs) - 2; }
  [[nodiscard]] std::span<const Arc> ArcsOf(int state) const {
    return {arcs.begin() + first_arcs[state], arcs.begin() + first_arcs[state + 1]};
  }

  // A raw lattice of one path.
  [[nodiscard]] RawLattice BestPath() const;
  // Not determinised: a word sequence has a path for each of its alignments.
  [[nodiscard]] Lattice ToLattice() const;

  std::vector<int> first_arcs = {0};  // Per state, and one more.
  std::vector<Arc> arcs;
  int frames = 0;
  bool is_partial = false;  // No path reached a final state, so all count as final.
};

}  // namespace jebena
