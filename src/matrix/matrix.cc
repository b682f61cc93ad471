#include "matrix/matrix.h"

#include <cmath>

#include "base/limits.h"

namespace jebena {

void RequireColsWithinLimit(size_t cols) {
  Require(cols <= kMaxDim, "the matrix has {} columns; the limit is {}", cols, kMaxDim);
}

void RequireFinite(const Matrix& matrix) {
  // Without an early exit the compiler can vectorise the common case.
  int non_finite = 0;
  for (const float value : matrix.values()) non_finite |= static_cast<int>(!std::isfinite(value));
  if (non_finite == 0) return;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int col = 0; col < matrix.cols(); ++col) {
      if (!std::isfinite(matrix(row, col))) {
        throw ItemError("the value at row {}, column {} is {}", row, col, matrix(row, col));
      }
    }
  }
}

}  // namespace jebena
