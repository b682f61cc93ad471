// Copies, beyond the single one that is a map.
#pragma once

#include <span>

#include "cudamatrix/ops/common.h"
#include "cudamatrix/ops/functor.h"

namespace jebena::op {

// to = scale * from, or to += that. `from` is as large as `to`, or a row, or a constant.
struct ScaledCopy {
  CuSubMatrix to;
  Operand from;
  WriteMode mode = WriteMode::kOverwrite;
  float scale = 1;
};

// Fused. One after another. Even those that read each other's results can share a launch.
struct Copies {
  std::span<const ScaledCopy> copies;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// It does not work in place, nor do those below.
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
