#pragma once

#include <algorithm>

#include "matrix/matrix.h"
#include "matrix/streamed-matrix.h"

namespace jebena {

// Takes every row.
inline Matrix Collect(const StreamedMatrix& matrix) {
  Matrix whole(matrix.rows, matrix.cols);
  for (auto next = whole.values().begin(); next != whole.values().end();) {
    const std::span<const float> rows = matrix.next_rows();
    next = std::copy(rows.begin(), rows.end(), next);
  }
  return whole;
}

}  // namespace jebena
