// What the families of operations share.
#pragma once

#include <cstdint>
#include <variant>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena::op {

template <class... Operations>
struct List {
  using Variant = std::variant<Operations...>;
};
template <class... First, class... Second>
List<First..., Second...> operator+(List<First...>, List<Second...>);

// For Fits().
inline bool HasShape(const CuSubMatrix& matrix, int rows, int cols) {
  return matrix.rows() == rows && matrix.cols() == cols;
}
inline bool SameShape(const CuSubMatrix& a, const CuSubMatrix& b) {
  return HasShape(a, b.rows(), b.cols());
}
inline bool IsVectorFor(const CuSubMatrix& vector, const CuSubMatrix& matrix) {
  return HasShape(vector, 1, matrix.cols());
}
inline bool IsColumnFor(const CuSubMatrix& column, const CuSubMatrix& matrix) {
  return HasShape(column, matrix.rows(), 1);
}
inline bool Divides(int block, int size) { return block > 0 && size % block == 0; }

}  // namespace jebena::op
