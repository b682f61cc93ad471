#pragma once

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {

// A view of consecutive floats in device memory. Operations take it in the shape of a matrix.
class CuSubVector {
 public:
  CuSubVector() = default;
  CuSubVector(Buffer* buffer, size_t offset, int size) : row_(buffer, offset, 1, size, size) {}

  [[nodiscard]] int size() const { return row_.cols(); }

  [[nodiscard]] CuSubVector Range(int first, int count) const {
    return {row_.buffer(), row_.Cols(first, count).offset(), count};
  }

  [[nodiscard]] CuSubMatrix AsMatrix(int rows, int cols) const { return row_.Reshaped(rows, cols); }
  [[nodiscard]] CuSubMatrix AsRow() const { return AsMatrix(1, size()); }
  [[nodiscard]] CuSubMatrix AsColumn() const { return AsMatrix(size(), 1); }

 private:
  CuSubMatrix row_{nullptr, 0, 1, 0, 0};
};

}  // namespace jebena
