// Gather and scatter, by a sparse matrix.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena {

// Compressed rows in device memory, laid out as in SparseMatrix.
struct CuSparseView {
  Buffer* row_starts = nullptr;
  Buffer* elements = nullptr;
  int rows = 0;
  int cols = 0;
};

}  // namespace jebena

namespace jebena::op {

// out = left * right. Rows of `right` that `left` skips are never read.
struct SparseGemm {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const {
    return HasShape(out, left.rows, right.cols()) && HasShape(right, left.cols, out.cols());
  }
};

struct Densify {
  CuSubMatrix out;
  CuSparseView in;

  [[nodiscard]] bool Fits() const { return HasShape(out, in.rows, in.cols); }
};

// One value per row: the dot product of that row of `left` and of `right`.
struct SparseRowDots {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;

  [[nodiscard]] bool Fits() const {
    return IsColumnFor(out, right) && HasShape(right, left.rows, left.cols);
  }
};

}  // namespace jebena::op
