// Low-rank approximations of a weight matrix W = U S V'.
#pragma once

#include "matrix/matrix.h"

namespace jebena {

struct RankOptions {
  int rank = 0;
  // If positive, the rank is instead the least whose squared singular values reach this fraction.
  float energy = 0;
};

// W is about second * first.
struct Factors {
  Matrix first;   // sqrt(S) V'.
  Matrix second;  // U sqrt(S).
};

Factors Factorize(const Matrix& weights, const RankOptions& options);

Matrix LowRankApproximation(const Matrix& weights, int rank);

}  // namespace jebena
