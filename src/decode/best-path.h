// The best path through a lattice.
#pragma once

#include <vector>

#include "decode/lattice.h"

namespace jebena {

struct Path {
  std::vector<int> words;
  Lattice::Weight weight;
};

// Of equal costs, the smaller graph cost wins. A lattice without a path is an ItemError.
Path BestPath(const Lattice& lattice);

}  // namespace jebena
