#include "hmm/tree-stats.h"

#include <algorithm>
#include <cmath>

namespace jebena {

void GaussianStats::Add(std::span<const float> frame) {
  sums_.resize(frame.size());
  squares_.resize(frame.size());
  ++count_;
  for (size_t i = 0; i < frame.size(); ++i) {
    sums_[i] += frame[i];
    squares_[i] += double{frame[i]} * frame[i];
  }
}

GaussianStats& GaussianStats::AddScaled(const GaussianStats& other, double scale) {
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  squares_.resize(sums_.size());
  count_ += scale * other.count_;
  for (size_t i = 0; i < other.sums_.size(); ++i) {
    sums_[i] += scale * other.sums_[i];
    squares_[i] += scale * other.squares_[i];
  }
  return *this;
}

DoubleVector GaussianStats::Mean() const {
  DoubleVector mean = sums_;
  for (double& value : mean) value /= count_;
  return mean;
}

DoubleVector GaussianStats::Variance() const {
  DoubleVector variance = Mean();
  for (size_t i = 0; i < variance.size(); ++i) {
    variance[i] = std::max(squares_[i] / count_ - variance[i] * variance[i], 0.0);
  }
  return variance;
}

double GaussianStats::LogLikelihood(const DoubleVector& variance_floor) const {
  if (count_ == 0) return 0;
  const DoubleVector variance = Variance();
  double log_determinant = 0;
  for (size_t i = 0; i < variance.size(); ++i) {
    log_determinant += std::log(variance[i] + variance_floor[i]);
  }
  return -0.5 * count_ * log_determinant;
}

}  // namespace jebena
