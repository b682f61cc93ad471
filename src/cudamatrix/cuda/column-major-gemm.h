#pragma once

#include <optional>

#include "cudamatrix/backend.h"

namespace jebena::cuda {

// A GEMM in the terms of a column-major library: C (m x n) = alpha op(A) op(B) + beta C.
//
// Such a library sees each of our matrices transposed, and C' = right' left', so the operands
// change places and each keeps its own flag.
struct ColumnMajorGemm {
  template <class Function>
  ColumnMajorGemm(const op::Gemm& op, Function address_of)
      : a(op.right, address_of(op.right)),
        b(op.left, address_of(op.left)),
        c(op.out, address_of(op.out)),
        transpose_a(op.transpose == Transpose::kRight),
        transpose_b(op.transpose == Transpose::kLeft),
        m(op.out.cols()),
        n(op.out.rows()),
        k(op.depth()),
        batch(op.out.batch()),
        alpha(op.scale),
        beta(op.mode == WriteMode::kAccumulate ? 1 : 0),
        precision(op.precision) {}

  bool operator==(const ColumnMajorGemm&) const = default;

  struct Operand {
    Operand(const CuSubMatrix& view, void* address)
        : data(address),
          type(view.type()),
          leading_dim(view.stride()),
          batch_stride(view.batch_stride()) {}
    bool operator==(const Operand&) const = default;

    void* data;
    ElementType type;
    int leading_dim;
    int batch_stride;
  };
  Operand a, b, c;
  bool transpose_a, transpose_b;
  int m, n, k, batch;
  float alpha, beta;
  Precision precision;

  // Epilogues. What beta multiplies, if that is not C.
  std::optional<Operand> addend;
  // m values of the type of C, to add to each column.
  const void* bias = nullptr;
};

}  // namespace jebena::cuda
