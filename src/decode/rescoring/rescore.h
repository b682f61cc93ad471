#pragma once

#include "decode/lattice.h"
#include "lang/word-scorer.h"

namespace jebena {

// Adds `scale` times the model's cost of each path's words to its graph cost, and drops the paths
// that the model rejects. The result is determinised, and may be empty. A scale of 0 only copies.
Lattice Rescored(const Lattice& lattice, WordScorer& model, float scale);

}  // namespace jebena
