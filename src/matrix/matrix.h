// Dense matrices in host memory: row-major, without padding. Vectors are plain std::vectors.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"

namespace jebena {

template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;

  // Filled with zeros.
  BasicMatrix(int rows, int cols) : BasicMatrix(rows, cols, std::vector<T>(Area(rows, cols))) {}

  BasicMatrix(int rows, int cols, std::vector<T> values)
      : rows_(rows), cols_(cols), values_(std::move(values)) {
    JEBENA_CHECK(values_.size() == Area(rows, cols));
  }

  template <class Other>
  explicit BasicMatrix(const BasicMatrix<Other>& other)
      : rows_(other.rows()),
        cols_(other.cols()),
        values_(other.values().begin(), other.values().end()) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  // All elements, row after row.
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

  [[nodiscard]] std::span<T> Row(int row) { return values().subspan(Offset(row, 0), cols_); }
  [[nodiscard]] std::span<const T> Row(int row) const {
    return values().subspan(Offset(row, 0), cols_);
  }

  T& operator()(int row, int col) { return values_[Offset(row, col)]; }
  const T& operator()(int row, int col) const { return values_[Offset(row, col)]; }

  // A copy of part of the matrix.
  [[nodiscard]] BasicMatrix Block(int first_row, int rows, int first_col, int cols) const {
    JEBENA_CHECK(first_row >= 0 && first_row + rows <= rows_);
    JEBENA_CHECK(first_col >= 0 && first_col + cols <= cols_);
    std::vector<T> block;
    block.reserve(Area(rows, cols));
    for (int row = first_row; row < first_row + rows; ++row) {
      const std::span<const T> part = Row(row).subspan(first_col, cols);
      block.insert(block.end(), part.begin(), part.end());
    }
    return {rows, cols, std::move(block)};
  }

  bool operator==(const BasicMatrix&) const = default;

 private:
  static size_t Area(int rows, int cols) {
    JEBENA_CHECK(rows >= 0 && cols >= 0);
    return static_cast<size_t>(rows) * cols;
  }
  [[nodiscard]] size_t Offset(int row, int col) const {
    return static_cast<size_t>(row) * cols_ + col;
  }

  int rows_ = 0;
  int cols_ = 0;
  std::vector<T> values_;
};

using Matrix = BasicMatrix<float>;
using DoubleMatrix = BasicMatrix<double>;
using Vector = std::vector<float>;
using DoubleVector = std::vector<double>;

// For a stored matrix of any form: throws beyond kMaxDim.
void RequireColsWithinLimit(size_t cols);

// Throws an ItemError with the row and column of the first NaN or infinity.
void RequireFinite(const Matrix& matrix);

}  // namespace jebena
