#pragma once

#include "cudamatrix/backend.h"

namespace jebena::cuda {

// A GEMM in the terms of a column-major library: C (m x n) = alpha op(A) op(B) + beta C.
//
// Such a library sees each of our matrices transposed, and C' = right' left', so the operands
// change places and each keeps its own flag.
struct ColumnMajorGemm {
  template <class Function>
  ColumnMajorGemm(const op::Gemm& op, Function address_of)
      : a{address_of(op.right), op.right.stride()},
        b{address_of(op.left), op.left.stride()},
        c{address_of(op.out), op.out.stride()},
        transpose_a(op.transpose == Transpose::kRight),
        transpose_b(op.transpose == Transpose::kLeft),
        m(op.out.cols()),
        n(op.out.rows()),
        k(transpose_b ? op.left.rows() : op.left.cols()),
        alpha(op.scale),
        beta(op.mode == WriteMode::kAccumulate ? 1 : 0) {}

  bool operator==(const ColumnMajorGemm&) const = default;

  struct Operand {
    bool operator==(const Operand&) const = default;
    float* data;
    int leading_dim;
  };
  Operand a, b, c;
  bool transpose_a, transpose_b;
  int m, n, k;
  float alpha, beta;
  Precision precision = Precision::kFloat;

  // The epilogue: m values to add to each column.
  const float* bias = nullptr;
};

}  // namespace jebena::cuda
