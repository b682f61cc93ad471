// Self-repair: a unit that is nearly always off, or saturated, gets a small push back through its
// derivative. The mean slopes of the activation tell which units those are.
#pragma once

#include "cudamatrix/strand.h"

namespace jebena {

struct SelfRepair {
  // Sets the vector `push`, for the `repair` of an activation's backward functor: `scale` where the
  // mean slope over all blocks is at most `lower`, and minus that where it is above `upper`.
  void Compute(Strand& strand, const CuSubMatrix& push) const;

  CuSubMatrix slopes, count;  // The statistics.
  CuSubMatrix repaired;       // Grows by the number of a block's units that are pushed.
  int block_dim = 0;
  float lower = 0;
  float upper = 0;
  float scale = 0;
};

// Adds the valid rows of y to `values`, and the activation's slopes there to `slopes`.
inline op::ColumnSums AddActivationSums(Functor slope, const CuSubMatrix& values,
                                        const CuSubMatrix& slopes, const CuSubMatrix& y,
                                        const CuSubMatrix& valid) {
  return {Functor::kIdentity, values, {y}, WriteMode::kAccumulate, valid, slope, slopes};
}

}  // namespace jebena
