// Scales the costs of a lattice, and adds a penalty for its words.
#pragma once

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

}  // namespace jebena
