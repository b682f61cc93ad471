// What a tree is clustered from: for each phone in its context, the moments of the aligned frames.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "matrix/matrix.h"

namespace jebena {

// The statistics of a Gaussian with a diagonal covariance.
class GaussianStats {
 public:
  void Add(std::span<const float> frame);
  GaussianStats& operator+=(const GaussianStats& other) { return AddScaled(other, 1); }
  GaussianStats& operator-=(const GaussianStats& other) { return AddScaled(other, -1); }

  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] DoubleVector Mean() const;
  [[nodiscard]] DoubleVector Variance() const;

  // Of the frames under their own Gaussian, less a constant for each. `variance_floor` is added to
  // its variances.
  [[nodiscard]] double LogLikelihood(const DoubleVector& variance_floor) const;

 private:
  GaussianStats& AddScaled(const GaussianStats& other, double scale);

  double count_ = 0;
  DoubleVector sums_;
  DoubleVector squares_;
};

struct PhoneInContext {
  std::vector<int> window;  // As for Tree::Pdf.
  int pdf_class = 0;

  auto operator<=>(const PhoneInContext&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct TreeStats {
  int context_width = 2;
  int central_position = 1;
  std::map<PhoneInContext, GaussianStats> gaussians;
};

}  // namespace jebena
