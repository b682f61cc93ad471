#include "train/lda/feature-transform.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/log.h"
#include "cudamatrix/cu-packed-matrix.h"
#include "cudamatrix/scratch.h"
#include "matrix/linalg/linalg.h"

namespace jebena {
namespace {

void Scale(std::span<double> values, double factor) {
  for (double& value : values) value *= factor;
}

DoubleVector Mean(const LdaStats& stats) {
  DoubleVector mean(stats.dim());
  for (int c = 0; c < stats.classes(); ++c) {
    for (int d = 0; d < stats.dim(); ++d) mean[d] += stats.sums(c, d);
  }
  Scale(mean, 1 / stats.TotalCount());
  return mean;
}

// A covariance is singular when a feature is constant or repeated; then its diagonal is raised.
DoublePackedMatrix FactorWithSmoothing(DoublePackedMatrix& covariance) {
  if (std::optional<DoublePackedMatrix> factor = CholeskyFactor(covariance)) return *factor;
  constexpr double kFractionOfMeanVariance = 1e-3;
  double trace = 0;
  for (int d = 0; d < covariance.rows(); ++d) trace += covariance.Row(d)[d];
  const double smoothing = kFractionOfMeanVariance * trace / covariance.rows();
  for (int d = 0; d < covariance.rows(); ++d) covariance.Row(d)[d] += smoothing;
  const std::optional<DoublePackedMatrix> factor = CholeskyFactor(covariance);
  if (!factor) throw Error("the frames do not vary within their classes; are there too few?");
  Log("The covariance within classes is singular; added {:g} to its diagonal", smoothing);
  return *factor;
}

// inv(L) B inv(L)'. The means are whitened before they are squared: rounding them to float then
// moves an eigenvalue of 0 only by the square of that error.
DoubleMatrix WhitenedBetween(Backend& backend, const DoublePackedMatrix& whitening,
                             const LdaStats& stats) {
  DoubleMatrix means = stats.WeightedMeans(Mean(stats));
  Scale(means.values(), 1 / std::sqrt(stats.TotalCount()));
  Scratch scratch(backend);
  const CuSubMatrix whitened = scratch.Matrix(means.rows(), means.cols());
  CuTpMatrix whitener(backend);
  whitener.Assign(PackedMatrix(whitening));
  whitener.Multiply(whitened, scratch.Put(Matrix(means)));
  return Gram(DoubleMatrix(Download(backend, whitened)));
}

// The first `count` rows of diag(sqrt((f + s) / (1 + s))) U'.
DoubleMatrix ScaledDirections(const Eigensystem& between, int count, double within_class_factor) {
  DoubleMatrix directions = between.vectors.Block(0, count, 0, between.vectors.cols());
  for (int row = 0; row < count; ++row) {
    const double s = std::max(between.values[row], 0.0);
    Scale(directions.Row(row), std::sqrt((within_class_factor + s) / (1 + s)));
  }
  return directions;
}

DoubleMatrix CapSingularValues(const DoubleMatrix& matrix, double cap) {
  Svd svd = SingularValueDecomposition(matrix);
  for (int i = 0; i < svd.right.rows(); ++i) Scale(svd.right.Row(i), std::min(svd.values[i], cap));
  return Multiply(svd.left, svd.right);
}

DoubleMatrix WithOffset(const DoubleMatrix& linear, const DoubleVector& mean) {
  DoubleMatrix affine(linear.rows(), linear.cols() + 1);
  for (int row = 0; row < linear.rows(); ++row) {
    std::copy_n(linear.Row(row).begin(), linear.cols(), affine.Row(row).begin());
    affine(row, linear.cols()) =
        -std::inner_product(mean.begin(), mean.end(), linear.Row(row).begin(), 0.0);
  }
  return affine;
}

}  // namespace

void FeatureTransformOptions::Bind(Options& options) {
  options.Bind("dim", dim, "Keep this many directions, the best first; -1 for all");
  options.Bind("within-class-factor", within_class_factor,
               "The variance left where classes do not differ; 1 gives plain LDA");
  options.Bind("max-singular-value", max_singular_value,
               "The most that a direction is stretched; 0 for no limit");
  options.Bind("remove-offset", remove_offset, "Add a column that makes the mean zero");
}

FeatureTransform EstimateFeatureTransform(Backend& backend, const LdaStats& stats,
                                          const FeatureTransformOptions& options) {
  Require(options.dim <= stats.dim(), "--dim={}, but the statistics have dim {}", options.dim,
          stats.dim());
  Require(options.within_class_factor >= 0, "--within-class-factor cannot be negative");
  Require(stats.TotalCount() > 0, "the statistics are of no frame");
  const int dim = options.dim > 0 ? options.dim : stats.dim();

  DoublePackedMatrix within = stats.within;
  Scale(within.values(), 1 / stats.TotalCount());
  const DoublePackedMatrix factor = FactorWithSmoothing(within);
  const DoublePackedMatrix whitening = InvertTriangular(factor);
  const Eigensystem between = SymmetricEigensystem(WhitenedBetween(backend, whitening, stats));

  DoubleMatrix matrix =
      MultiplyByTriangular(ScaledDirections(between, dim, options.within_class_factor), whitening);
  if (options.max_singular_value > 0) {
    matrix = CapSingularValues(matrix, options.max_singular_value);
  }
  if (options.remove_offset) matrix = WithOffset(matrix, Mean(stats));
  return {Matrix(matrix), PackedMatrix(within), PackedMatrix(factor)};
}

}  // namespace jebena
