// Copies that change the element type or the layout. None works in place.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

// Between f32 and bf16, either way. It rounds to the nearest, and in a tie to the even one.
struct Cast {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const {
    return out.type() != in.type() && out.rows() == in.rows() && out.cols() == in.cols() &&
           out.batch() == 1 && in.batch() == 1;
  }
};

struct Transposed {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return in.IsPlain() && HasShape(out, in.cols(), in.rows()); }
};

// Packed triangles: one row that holds element (i, j), j <= i, at i (i + 1) / 2 + j.

inline bool FitsPacked(const CuSubMatrix& packed, const CuSubMatrix& square) {
  const int64_t size = square.rows();
  return square.cols() == size && packed.rows() == 1 && packed.cols() == size * (size + 1) / 2;
}

// out += the lower triangle of the square `in`.
struct AddLowerTriangle {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return FitsPacked(out, in); }
};

// The square `out` gets the lower triangle `in`, and zeros above it.
struct Unpack {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return FitsPacked(in, out); }
};

}  // namespace jebena::op
