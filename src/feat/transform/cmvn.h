// Cepstral mean and variance normalisation. The statistics of D columns are a 2 x (D + 1) matrix:
//
//   sum of x       count
//   sum of x * x   0
#pragma once

#include <span>
#include <vector>

#include "matrix/matrix.h"

namespace jebena {

// Adds frames to `stats`, which may start empty. The second form weighs each frame, and throws an
// ItemError, before adding anything, unless there is one finite weight for each.
void AccumulateCmvn(const Matrix& features, DoubleMatrix& stats);
void AccumulateCmvn(const Matrix& features, std::span<const float> weights, DoubleMatrix& stats);

struct CmvnOptions {
  bool norm_vars = false;
  bool reverse = false;        // Gives normalised features the statistics' mean and variance.
  std::vector<int> skip_dims;  // Columns to leave alone.
};

// Throws unless the statistics and the options suit features of dimension `dim`.
void CheckCmvnStats(const DoubleMatrix& stats, const CmvnOptions& options, int dim);

void ApplyCmvn(const DoubleMatrix& stats, const CmvnOptions& options, Matrix& features);

// Of the features themselves, which must have a frame.
void SubtractMean(Matrix& features);

}  // namespace jebena
