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

bool IsNearlyIdentity(const DoubleMatrix& overlaps) {
  constexpr double kTolerance = 1e-5;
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

FisherEstimate::FisherEstimate(int dim, const Preconditioning& options)
    : dim_(dim), options_(options) {
  JEBENA_CHECK(dim >= 2 && options.rank >= 1);
  SetState({DoubleVector(std::min(options.rank, dim - 1), kLeastVariance), kLeastVariance});
}

// Row r is nonzero in every rank-th column from r on, so the rows are orthogonal.
Matrix FisherEstimate::FirstDirections() const {
  constexpr double kLead = 1.1;
  Matrix directions(rank(), dim_);
  for (int row = 0; row < rank(); ++row) {
    const double length = std::sqrt(kLead * kLead + CeilDivide(dim_ - row, rank()) - 1);
    for (int col = row; col < dim_; col += rank())
      directions(row, col) = static_cast<float>((col == row ? kLead : 1) / length);
  }
  return directions;
}

void FisherEstimate::SetState(State state) {
  state_ = std::move(state);
  const double smoothed_floor =
      state_.floor * (1 + options_.alpha) + options_.alpha * Sum(state_.excess) / dim_;
  damping_.clear();
  for (const double d : state_.excess) damping_.push_back(d / (d + smoothed_floor));
}

FisherEstimate::Blend FisherEstimate::BlendFor(const Sample& sample) const {
  constexpr double kLargestEta = 0.9;
  const auto rows = static_cast<double>(sample.rows);
  const double eta = options_.num_minibatches_history > 1
                         ? 1 / options_.num_minibatches_history
                         : std::min(kLargestEta, -std::expm1(-rows / options_.num_samples_history));
  Blend blend{eta, eta / rows, {}, (1 - eta) * state_.floor};
  for (const double d : state_.excess)
    blend.keep.push_back((1 - eta) * (d + state_.floor) / blend.gain);
  return blend;
}

std::optional<FisherEstimate::Rotation> FisherEstimate::Update(const Sample& sample,
                                                               const Matrix& products) {
  // A new direction that is a small difference of large rows magnifies their rounding so much.
  constexpr double kMostMagnification = 1e3;
  const auto is_finite = [](float value) { return std::isfinite(value); };
  const Blend blend = BlendFor(sample);
  Rotation rotation{{blend.keep.begin(), blend.keep.end()}, {rank(), rank()}};
  const Vector& keep = rotation.keep;
  if (!std::ranges::all_of(products.values(), is_finite) || !std::ranges::all_of(keep, is_finite))
    return std::nullopt;

  DoubleMatrix gram(rank(), rank());  // Of J + diag(keep) V.
  for (int i = 0; i < rank(); ++i) {
    for (int j = 0; j <= i; ++j) {
      gram(i, j) = gram(j, i) = products(i, rank() + j) + double{products(i, j)} * keep[j] +
                                double{products(j, i)} * keep[i] +
                                (i == j ? double{keep[i]} * keep[i] : 0);
    }
  }
  const Eigensystem eigen = SymmetricEigensystem(gram);
  DoubleVector variances;
  for (int i = 0; i < rank(); ++i) {
    double terms = 0;
    for (int j = 0; j < rank(); ++j)
      terms += eigen.vectors(i, j) * eigen.vectors(i, j) * gram(j, j);
    if (terms >= kMostMagnification * eigen.values[i]) return std::nullopt;
    const double length = std::sqrt(eigen.values[i]);
    for (int j = 0; j < rank(); ++j)
      rotation.matrix(i, j) = static_cast<float>(eigen.vectors(i, j) / length);
    variances.push_back(std::max(blend.gain * length, blend.least_variance));
  }
  SetVariances(sample, blend, std::move(variances));
  return rotation;
}

Matrix FisherEstimate::UpdateExactly(const Sample& sample, const Matrix& directions,
                                     const Matrix& sums) {
  constexpr double kSuspectCondition = 1e6;
  const Blend blend = BlendFor(sample);
  DoubleMatrix image(rank(), dim_);  // V T.
  for (int i = 0; i < rank(); ++i) {
    for (int col = 0; col < dim_; ++col)
      image(i, col) = blend.gain * (sums(i, col) + blend.keep[i] * directions(i, col));
  }
  Eigensystem eigen = SymmetricEigensystem(Gram(image));
  const double least = blend.least_variance * blend.least_variance;
  const bool suspect =
      eigen.values.back() < least || eigen.values.front() > kSuspectCondition * eigen.values.back();

  DoubleVector variances;
  for (int i = 0; i < rank(); ++i) {
    variances.push_back(std::sqrt(std::max(eigen.values[i], least)));
    for (double& value : eigen.vectors.Row(i)) value /= variances.back();
  }
  DoubleMatrix next = Multiply(eigen.vectors, image);
  if (suspect && !IsNearlyIdentity(Gram(next))) OrthonormalizeRows(next);
  SetVariances(sample, blend, std::move(variances));
  return Matrix(next);
}

// The floor takes what the directions leave of T's trace.
void FisherEstimate::SetVariances(const Sample& sample, const Blend& blend,
                                  DoubleVector variances) {
  const double trace =
      blend.gain * sample.squares + (1 - blend.eta) * (dim_ * state_.floor + Sum(state_.excess));
  const double floor = (trace - Sum(variances)) / (dim_ - rank());
  const double smallest = std::max(kLeastVariance, kLeastRelativeVariance * variances.front());
  for (double& variance : variances) variance = std::max(variance - floor, smallest);
  SetState({std::move(variances), std::max(floor, smallest)});
}

}  // namespace jebena
