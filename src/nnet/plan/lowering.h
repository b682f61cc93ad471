#pragma once

#include <vector>

#include "nnet/network/network.h"
#include "nnet/plan/vertex.h"

namespace jebena {

// Vertex i is node i; that of a dim-range node is unused. The vertices after those serve
// descriptors and the members of a Composite. Distribute and Mask only move rows, so they become
// sums and have no steps of their own.
std::vector<Vertex> LowerToVertices(const Network& network);

}  // namespace jebena
