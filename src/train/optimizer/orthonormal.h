#pragma once

#include "cudamatrix/cu-matrix.h"

namespace jebena {

// The semi-orthogonal constraint, which keeps the factors of a TDNN-F layer apart.
// One step toward W W' = scale^2 I, or W'W if that is smaller. A negative scale means any.
// It is a Strand's work.
void ConstrainOrthonormal(Backend& backend, const CuSubMatrix& weights, float scale);

}  // namespace jebena
