// Matrices that own their device memory. It only ever grows.
#pragma once

#include "cudamatrix/backend.h"
#include "matrix/matrix.h"
#include "matrix/sparse-matrix.h"

namespace jebena {

class CuMatrix {
 public:
  explicit CuMatrix(Backend& backend, Access access = Access::kReadWrite)
      : memory_(backend, access) {}

  [[nodiscard]] const CuSubMatrix& view() const { return view_; }

  // The values are undefined afterwards.
  CuSubMatrix Resize(int rows, int cols) { return view_ = memory_.AsMatrix(rows, cols); }

  CuSubMatrix Assign(const Matrix& values);

 private:
  GrowingBuffer memory_;
  CuSubMatrix view_;
};

class CuSparseMatrix {
 public:
  explicit CuSparseMatrix(Backend& backend)
      : row_starts_(backend, Access::kReadOnly), elements_(backend, Access::kReadOnly) {}

  [[nodiscard]] const CuSparseView& view() const { return view_; }

  CuSparseView Assign(const SparseMatrix& values);

 private:
  GrowingBuffer row_starts_;
  GrowingBuffer elements_;
  CuSparseView view_;
};

// It waits for the device.
Matrix Download(Backend& backend, const CuSubMatrix& matrix);

}  // namespace jebena
