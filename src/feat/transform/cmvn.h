// Cepstral mean and variance normalisation. The statistics of D columns are a 2 x (D + 1) matrix:
//
//   sum of x       count
//   sum of x * x   0
#pragma once

#include <span>
#include <vector>

#include "matrix/matrix.h"

namespace jebena {

// The statistics must have the frame's dimension. A weight of -1 takes the frame out of a window.
// Inline, so that its callers can be compiled for several instruction sets.
inline void AccumulateFrame(std::span<const float> frame, double weight, DoubleMatrix& stats) {
  const std::span<double> sums = stats.Row(0);
  const std::span<double> squares = stats.Row(1);
  for (size_t d = 0; d < frame.size(); ++d) {
    sums[d] += weight * frame[d];
    squares[d] += weight * frame[d] * frame[d];
  }
  sums.back() += weight;
}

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
