// Weighting the costs of a lattice, and its best path.
#pragma once

#include <vector>

#include "decode/lattice.h"

namespace jebena {

// Each new cost is a weighted sum of the two old ones.
struct LatticeWeighting {
  void Validate() const;
  void Apply(Lattice& lattice) const;

  float graph_scale = 1;
  float acoustic_scale = 1;
  float acoustic_to_graph = 0;
  float graph_to_acoustic = 0;
  float word_penalty = 0;  // Added to the graph cost of each word, after scaling.
};

struct Path {
  std::vector<int> words;
  Lattice::Weight weight;
};

// Of equal costs, the smaller graph cost wins. A lattice without a path is an ItemError.
Path BestPath(const Lattice& lattice);

}  // namespace jebena
