// The softmax of each row.
#pragma once

#include "cudamatrix/ops/common.h"
#include "cudamatrix/ops/sparse.h"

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

// Fused. The same for a log-softmax whose y_deriv is sparse, as labels are. The optional vector
// `deriv_squares` grows by the squares of each column of that.
struct CrossEntropyBackward {
  CuSubMatrix out, y;
  CuSparseView y_deriv;
  CuSubMatrix deriv_squares;

  [[nodiscard]] bool Fits() const {
    return SameSize(out, y) && HasShape(y, y_deriv.rows, y_deriv.cols) &&
           (deriv_squares.empty() || HasShape(deriv_squares, 1, y.cols()));
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
