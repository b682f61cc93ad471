#include "feat/transform/cmvn.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"

namespace jebena {
namespace {

constexpr double kVarianceFloor = 1e-20;

template <class T>
bool AllFinite(std::span<const T> values) {
  return std::all_of(values.begin(), values.end(), [](T value) { return std::isfinite(value); });
}

}  // namespace

void CheckCmvnStats(const DoubleMatrix& stats, const CmvnOptions& options, int dim) {
  Require(
      stats.cols() == dim + 1 && (stats.rows() == 2 || (stats.rows() == 1 && !options.norm_vars)),
      "features of dimension {} need statistics of 2 x {}, found {} x {}", dim, dim + 1,
      stats.rows(), stats.cols());
  Require(AllFinite(stats.values()), "the statistics hold a NaN or infinity");
  Require(stats(0, dim) >= 1, "the statistics count {} frames; at least 1 is needed",
          stats(0, dim));
  for (const int column : options.skip_dims) {
    Require(column >= 0 && column < dim,
            "--skip-dims names column {}, but the features have 0 to {}", column, dim - 1);
  }
}

void AccumulateCmvn(const Matrix& features, DoubleMatrix& stats) {
  AccumulateCmvn(features, Vector(features.rows(), 1), stats);
}

void AccumulateCmvn(const Matrix& features, std::span<const float> weights, DoubleMatrix& stats) {
  if (Size(weights) != features.rows()) {
    throw ItemError("there are {} weights for {} frames", weights.size(), features.rows());
  }
  if (!AllFinite(weights)) throw ItemError("a weight is NaN or infinite");
  const int dim = features.cols();
  if (stats.empty()) stats = DoubleMatrix(2, dim + 1);
  Require(stats.cols() == dim + 1, "the features have dimension {}, but earlier ones have {}", dim,
          stats.cols() - 1);

  for (int t = 0; t < features.rows(); ++t) AccumulateFrame(features.Row(t), weights[t], stats);
}

void ApplyCmvn(const DoubleMatrix& stats, const CmvnOptions& options, Matrix& features) {
  const int dim = features.cols();
  CheckCmvnStats(stats, options, dim);

  const double count = stats(0, dim);
  DoubleVector scales(dim);
  DoubleVector offsets(dim);
  for (int d = 0; d < dim; ++d) {
    const double mean = stats(0, d) / count;
    const double variance = options.norm_vars ? stats(1, d) / count - mean * mean : 1;
    const double deviation = std::sqrt(std::max(variance, kVarianceFloor));
    scales[d] = options.reverse ? deviation : 1 / deviation;
    offsets[d] = options.reverse ? mean : -mean * scales[d];
  }
  for (const int d : options.skip_dims) {
    scales[d] = 1;
    offsets[d] = 0;
  }

  for (int t = 0; t < features.rows(); ++t) {
    const std::span<float> frame = features.Row(t);
    for (int d = 0; d < dim; ++d) frame[d] = static_cast<float>(frame[d] * scales[d] + offsets[d]);
  }
}

void SubtractMean(Matrix& features) {
  DoubleMatrix stats;
  AccumulateCmvn(features, stats);
  ApplyCmvn(stats, {}, features);
}

}  // namespace jebena
