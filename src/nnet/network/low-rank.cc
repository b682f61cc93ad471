#include "nnet/network/low-rank.h"

#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "matrix/linalg/linalg.h"

namespace jebena {
namespace {

int ChooseRank(const DoubleVector& values, const RankOptions& options) {
  if (options.energy <= 0) return options.rank;
  double missing =
      options.energy * std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  int rank = 0;
  do {
    missing -= values[rank] * values[rank];
  } while (++rank < Size(values) && missing > 0);
  return rank;
}

}  // namespace

Factors Factorize(const Matrix& weights, const RankOptions& options) {
  const Svd svd = SingularValueDecomposition(DoubleMatrix(weights));
  const int rank = ChooseRank(svd.values, options);
  Factors factors{Matrix(rank, weights.cols()), Matrix(weights.rows(), rank)};
  for (int k = 0; k < rank; ++k) {
    const double root = std::sqrt(svd.values[k]);
    for (int col = 0; col < weights.cols(); ++col) {
      factors.first(k, col) = static_cast<float>(root * svd.right(k, col));
    }
    for (int row = 0; row < weights.rows(); ++row) {
      factors.second(row, k) = static_cast<float>(root * svd.left(row, k));
    }
  }
  return factors;
}

Matrix LowRankApproximation(const Matrix& weights, int rank) {
  const Factors factors = Factorize(weights, {.rank = rank});
  return Matrix(Multiply(DoubleMatrix(factors.second), DoubleMatrix(factors.first)));
}

}  // namespace jebena
