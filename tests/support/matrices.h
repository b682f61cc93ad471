// Making and comparing matrices in tests.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"
#include "matrix/matrix.h"

namespace jebena {

inline Matrix RandomMatrix(Random& random, int rows, int cols, float stddev = 1) {
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = stddev * random.Gaussian();
  return matrix;
}

// The matrix of `element(row, col)`.
template <class Function>
DoubleMatrix Tabulate(int rows, int cols, Function element) {
  DoubleMatrix matrix(rows, cols);
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) matrix(row, col) = element(row, col);
  }
  return matrix;
}

// Each element must be within `tolerance` times the largest expected one, or times 1 if that is
// more.
template <class T, class U>
testing::AssertionResult IsNear(const BasicMatrix<T>& found, const BasicMatrix<U>& expected,
                                double tolerance) {
  if (found.rows() != expected.rows() || found.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << found.rows() << " x " << found.cols()
                                       << ", not " << expected.rows() << " x " << expected.cols();
  }
  double scale = 1;
  for (const double value : expected.values()) scale = std::max(scale, std::abs(value));
  for (int row = 0; row < found.rows(); ++row) {
    for (int col = 0; col < found.cols(); ++col) {
      if (std::abs(found(row, col) - expected(row, col)) <= tolerance * scale) continue;
      return testing::AssertionFailure() << "(" << row << ", " << col << ") is " << found(row, col)
                                         << ", not " << expected(row, col);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace jebena
