#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

// Fused. Updates both moments with `factor` times the gradient, moves the weights `out`, and clears
// the gradient. See Functor::kAdamwStep. `rates` is a column, and `factor` one value.
struct AdamwStep {
  CuSubMatrix out, gradient, means, squares, rates, factor;
  float beta1 = 0;
  float beta2 = 0;
  float correction = 1;
  float epsilon = 0;
  float decay = 0;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, gradient) && SameShape(out, means) && SameShape(out, squares) &&
           IsColumnFor(rates, out) && HasShape(factor, 1, 1);
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
