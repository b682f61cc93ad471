// Sampling from a Gaussian in a way that lets derivatives through. A row of x is D means m and D
// log variances v. A row of y is z = m + exp(v / 2) * noise, and then minus the divergence from the
// standard normal, the sum of (1 + v - m^2 - exp v) / 2.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

inline bool FitsSample(const CuSubMatrix& x, const CuSubMatrix& y) {
  return HasShape(x, y.rows(), 2 * (y.cols() - 1));
}

// The optional `uniform` has the shape of x, and values in (0, 1]. With a and b its halves, the
// noise is sqrt(-2 log a) cos(2 pi b). Without it, the noise is 0.
struct GaussianSample {
  CuSubMatrix out, x, uniform;

  [[nodiscard]] bool Fits() const {
    return FitsSample(x, out) && (uniform.empty() || SameShape(uniform, x));
  }
};

// out = the derivative of x.
struct GaussianSampleBackward {
  CuSubMatrix out, x, y, y_deriv;

  [[nodiscard]] bool Fits() const {
    return FitsSample(x, y) && SameShape(out, x) && SameShape(y, y_deriv);
  }
};

using SamplingOperations = List<GaussianSample, GaussianSampleBackward>;

}  // namespace jebena::op
