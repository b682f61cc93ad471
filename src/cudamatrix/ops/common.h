// What the families of operations share.
#pragma once

#include <cstdint>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {
class Backend;
}  // namespace jebena

namespace jebena::op {

// For Fits(). These two take either element type.
inline bool HasSize(const CuSubMatrix& matrix, int rows, int cols) {
  return matrix.batch() == 1 && matrix.rows() == rows && matrix.cols() == cols;
}
inline bool SameSize(const CuSubMatrix& a, const CuSubMatrix& b) {
  return b.batch() == 1 && HasSize(a, b.rows(), b.cols());
}

// The others hold only for plain views.
inline bool HasShape(const CuSubMatrix& matrix, int rows, int cols) {
  return matrix.IsPlain() && HasSize(matrix, rows, cols);
}
inline bool SameShape(const CuSubMatrix& a, const CuSubMatrix& b) {
  return b.IsPlain() && HasShape(a, b.rows(), b.cols());
}
inline bool IsVectorFor(const CuSubMatrix& vector, const CuSubMatrix& matrix) {
  return matrix.IsPlain() && HasShape(vector, 1, matrix.cols());
}
inline bool IsColumnFor(const CuSubMatrix& column, const CuSubMatrix& matrix) {
  return matrix.IsPlain() && HasShape(column, matrix.rows(), 1);
}
inline bool Divides(int block, int size) { return block > 0 && size % block == 0; }

}  // namespace jebena::op
