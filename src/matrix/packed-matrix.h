// The lower triangle of a symmetric or triangular matrix in host memory, row after row: element
// (i, j), j <= i, is at i (i + 1) / 2 + j.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "base/error.h"

namespace jebena {

// So that the elements can be counted in int.
inline constexpr int kMaxPackedRows = 1 << 15;

inline void RequirePackable(int rows) {
  Require(rows <= kMaxPackedRows, "a packed matrix would have {} rows; the limit is {}", rows,
          kMaxPackedRows);
}

constexpr int PackedSize(int rows) {
  JEBENA_CHECK(rows >= 0 && rows <= kMaxPackedRows);
  return rows * (rows + 1) / 2;
}

template <class T>
class BasicPackedMatrix {
 public:
  // Filled with zeros.
  explicit BasicPackedMatrix(int rows = 0) : rows_(rows), values_(PackedSize(rows)) {}

  BasicPackedMatrix(int rows, std::vector<T> values) : rows_(rows), values_(std::move(values)) {
    JEBENA_CHECK(std::ssize(values_) == PackedSize(rows));
  }

  template <class Other>
  explicit BasicPackedMatrix(const BasicPackedMatrix<Other>& other)
      : rows_(other.rows()), values_(other.values().begin(), other.values().end()) {}

  [[nodiscard]] int rows() const { return rows_; }

  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

  // These end at the diagonal.
  [[nodiscard]] std::span<T> Row(int row) { return values().subspan(PackedSize(row), row + 1); }
  [[nodiscard]] std::span<const T> Row(int row) const {
    return values().subspan(PackedSize(row), row + 1);
  }

 private:
  int rows_;
  std::vector<T> values_;
};

using PackedMatrix = BasicPackedMatrix<float>;
using DoublePackedMatrix = BasicPackedMatrix<double>;

}  // namespace jebena
