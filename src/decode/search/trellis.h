// What a search has kept: a node for each surviving state of each frame. Arcs lead to higher
// numbers, and every path runs from node 0 to the last node.
#pragma once

#include <span>
#include <vector>

#include "decode/lattice.h"

namespace jebena {

struct Trellis {
  struct Arc {
    int id = kEpsilon;
    int word = kEpsilon;
    float graph = 0;
    float acoustic = 0;
    // The losses along a path sum to its cost above the best path's. None is negative, and every
    // node has a way to the end that loses nothing.
    float loss = 0;
    int to = 0;
  };

  [[nodiscard]] int last_node() const { return Size(first_arcs) - 2; }
  [[nodiscard]] std::span<const Arc> ArcsOf(int node) const {
    return {arcs.begin() + first_arcs[node], arcs.begin() + first_arcs[node + 1]};
  }

  // A trellis of one path.
  [[nodiscard]] Trellis BestPath() const;
  // With every path, and so many for each word sequence.
  [[nodiscard]] Lattice ToLattice() const;

  std::vector<int> first_arcs = {0};  // Per node, and one more.
  std::vector<Arc> arcs;
  int frames = 0;
  bool is_partial = false;  // No path reached a final state, so all count as final.
};

}  // namespace jebena
