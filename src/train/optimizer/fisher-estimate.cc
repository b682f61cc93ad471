#include "train/optimizer/fisher-estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "matrix/linalg/linalg.h"

namespace jebena {
namespace {

constexpr double kLeastVariance = 1e-10;
constexpr double kLeastRelativeVariance = 5e-4;

// Row r is nonzero in every rank-th column from r on, so the rows are orthogonal.
DoubleMatrix FirstDirections(int rank, int dim) {
  constexpr double kLead = 1.1;
  DoubleMatrix directions(rank, dim);
  for (int row = 0; row < rank; ++row) {
    const double length = std::sqrt(kLead * kLead + CeilDivide(dim - row, rank) - 1);
    for (int col = row; col < dim; col += rank) {
      directions(row, col) = (col == row ? kLead : 1) / length;
    }
  }
  return directions;
}

bool IsNearlyIdentity(const DoubleMatrix& overlaps) {
  constexpr double kTolerance = 1e-3;
  for (int i = 0; i < overlaps.rows(); ++i) {
    for (int j = 0; j <= i; ++j) {
      if (std::abs(overlaps(i, j) - (i == j ? 1 : 0)) > kTolerance) return false;
    }
  }
  return true;
}

double Sum(const DoubleVector& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

FisherEstimate::FisherEstimate(int dim, const Preconditioning& options) : options_(options) {
  JEBENA_CHECK(dim >= 2 && options.rank >= 1);
  const int rank = std::min(options.rank, dim - 1);
  SetState(SetDirections(FirstDirections(rank, dim)), DoubleVector(rank, kLeastVariance),
           kLeastVariance);
}

DoubleMatrix FisherEstimate::SetDirections(const DoubleMatrix& directions) {
  directions_ = Matrix(directions);
  return Gram(DoubleMatrix(directions_));
}

void FisherEstimate::SetState(const DoubleMatrix& overlaps, DoubleVector excess, double floor) {
  excess_ = std::move(excess);
  floor_ = floor;
  const double smoothed_floor =
      floor_ * (1 + options_.alpha) + options_.alpha * Sum(excess_) / directions_.cols();
  damping_.clear();
  for (const double d : excess_) damping_.push_back(d / (d + smoothed_floor));

  // |X P|^2 = |X|^2 - 2 sum_i e_i (H'H)_ii + sum_ij e_i e_j (H'H)_ij (V V')_ij. Those terms cancel,
  // so they are regrouped until only |X|^2 - |H|^2 does, which can be taken row by row.
  DoublePackedMatrix weights(overlaps.rows());
  for (int i = 0; i < weights.rows(); ++i) {
    const double e = damping_[i];
    for (int j = 0; j < i; ++j) weights.Row(i)[j] = 2 * e * damping_[j] * overlaps(i, j);
    weights.Row(i)[i] = e * e * (overlaps(i, i) - 1) + (1 - e) * (1 - e);
  }
  norm_weights_ = PackedMatrix(weights);
}

void FisherEstimate::Restore(const State& state) {
  Require(state.directions.rows() == directions_.rows() &&
              state.directions.cols() == directions_.cols() &&
              state.excess.size() == excess_.size(),
          "the checkpoint's estimate of natural gradient is of another network");
  SetState(SetDirections(DoubleMatrix(state.directions)), state.excess, state.floor);
}

// One step of subspace iteration on T = eta * X'X / N + (1 - eta) * F.
void FisherEstimate::Update(const Sums& sums) {
  constexpr double kLargestEta = 0.9;
  constexpr double kSuspectCondition = 1e6;
  const int rank = directions_.rows();
  const int dim = directions_.cols();
  const auto rows = static_cast<double>(sums.rows);
  const double eta = options_.num_minibatches_history > 1
                         ? 1 / options_.num_minibatches_history
                         : std::min(kLargestEta, -std::expm1(-rows / options_.num_samples_history));

  DoubleMatrix image(rank, dim);  // V T.
  for (int i = 0; i < rank; ++i) {
    const double old_weight = (1 - eta) * (excess_[i] + floor_);
    for (int col = 0; col < dim; ++col) {
      image(i, col) = eta / rows * sums.h_x(i, col) + old_weight * directions_(i, col);
    }
  }
  Eigensystem eigen = SymmetricEigensystem(Gram(image));
  const double least = std::pow((1 - eta) * floor_, 2);
  const bool suspect =
      eigen.values.back() < least || eigen.values.front() > kSuspectCondition * eigen.values.back();

  DoubleVector variances;
  for (int i = 0; i < rank; ++i) {
    variances.push_back(std::sqrt(std::max(eigen.values[i], least)));
    for (double& value : eigen.vectors.Row(i)) value /= variances.back();
  }
  DoubleMatrix directions = Multiply(eigen.vectors, image);
  DoubleMatrix overlaps = SetDirections(directions);
  if (suspect && !IsNearlyIdentity(overlaps)) {
    OrthonormalizeRows(directions);
    overlaps = SetDirections(directions);
  }

  // The floor takes what the directions leave of T's trace.
  const double trace = eta / rows * sums.x_squares + (1 - eta) * (dim * floor_ + Sum(excess_));
  const double floor = (trace - Sum(variances)) / (dim - rank);
  const double smallest = std::max(kLeastVariance, kLeastRelativeVariance * variances.front());
  for (double& variance : variances) variance = std::max(variance - floor, smallest);
  SetState(overlaps, std::move(variances), std::max(floor, smallest));
}

}  // namespace jebena
