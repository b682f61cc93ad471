// Dense and sparse products, and reductions of rows and columns.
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

enum class Transpose { kNeither, kLeft, kRight };

}  // namespace jebena

namespace jebena::op {

// out = scale * left * right.
struct Gemm {
  CuSubMatrix out, left, right;
  Transpose transpose = Transpose::kNeither;
  float scale = 1;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const {
    const bool left_turned = transpose == Transpose::kLeft;
    const int inner = left_turned ? left.rows() : left.cols();
    return inner > 0 && out.rows() == (left_turned ? left.cols() : left.rows()) &&
           (transpose == Transpose::kRight ? HasShape(right, out.cols(), inner)
                                           : HasShape(right, inner, out.cols()));
  }
};

// out = left * right. This gathers and scatters rows: those that `left` skips are never read.
struct SparseGemm {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const {
    return out.rows() == left.rows && HasShape(right, left.cols, out.cols());
  }
};

struct Densify {
  CuSubMatrix out;
  CuSparseView in;

  [[nodiscard]] bool Fits() const { return HasShape(out, in.rows, in.cols); }
};

// Reductions.

// One value per row: the dot product of that row of `left` and of `right`.
struct RowDots {
  CuSubMatrix out, left, right;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const { return IsColumnFor(out, left) && SameShape(left, right); }
};

struct SparseRowDots {
  CuSubMatrix out;
  CuSparseView left;
  CuSubMatrix right;

  [[nodiscard]] bool Fits() const {
    return IsColumnFor(out, right) && HasShape(right, left.rows, left.cols);
  }
};

// One value per row: the column of its first maximum. A float holds every index up to kMaxDim.
struct RowArgmax {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return IsColumnFor(out, in) && in.cols() > 0; }
};

// out += the sum over rows of `in`, or of its squares.
struct AddColumnSums {
  enum class Of { kValues, kSquares };
  CuSubMatrix out, in;
  Of of = Of::kValues;

  [[nodiscard]] bool Fits() const { return IsVectorFor(out, in); }
};

using ProductOperations =
    List<Gemm, SparseGemm, Densify, RowDots, SparseRowDots, RowArgmax, AddColumnSums>;

}  // namespace jebena::op
