// The softmax of each row.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

enum class SoftmaxKind { kPlain, kLog };

// The plain one is floored at 1e-20.
struct Softmax {
  SoftmaxKind kind;
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return SameShape(out, in); }
};

// Fused. out = the derivative at the input, from the result y. It may be bf16.
struct SoftmaxBackward {
  SoftmaxKind kind;
  CuSubMatrix out, y, y_deriv;

  [[nodiscard]] bool Fits() const { return SameSize(out, y) && SameShape(y, y_deriv); }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
