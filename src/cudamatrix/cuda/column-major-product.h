#pragma once

#include "cudamatrix/operations.h"

namespace jebena::cuda {

// A product in the terms of a column-major library: C (m x n) = alpha op(A) op(B) + beta C.
//
// Such a library sees each of our matrices transposed, and C' = right' left', so the operands
// change places and each keeps its own flag.
struct ColumnMajorProduct {
  explicit ColumnMajorProduct(const op::Product& op)
      : a(op.right),
        b(op.left),
        c(op.out),
        transpose_a(op.transpose == Transpose::kRight),
        transpose_b(op.transpose == Transpose::kLeft),
        m(op.out.cols()),
        n(op.out.rows()),
        k(transpose_b ? op.left.rows() : op.left.cols()),
        alpha(op.scale),
        beta(op.mode == WriteMode::kAccumulate ? 1 : 0) {}

  CuSubMatrix a, b, c;  // Their strides are the leading dimensions.
  bool transpose_a, transpose_b;
  int m, n, k;
  float alpha, beta;
};

}  // namespace jebena::cuda
