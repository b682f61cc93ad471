// Operations in which each element is by itself.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

struct Fill {
  CuSubMatrix out;
  float value = 0;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] static bool Fits() { return true; }
};

// out = scale * in.
struct Copy {
  CuSubMatrix out, in;
  float scale = 1;

  [[nodiscard]] bool Fits() const { return SameShape(out, in); }
};

// out += scale * in.
struct Add {
  CuSubMatrix out, in;
  float scale = 1;

  [[nodiscard]] bool Fits() const { return SameShape(out, in); }
};

struct Transposed {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return HasShape(out, in.cols(), in.rows()); }
};

struct Exp {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return SameShape(out, in); }
};

// Every row of out becomes `row`.
struct Broadcast {
  CuSubMatrix out, row;

  [[nodiscard]] bool Fits() const { return IsVectorFor(row, out); }
};

// out = in * factors + offsets. `factors` repeats down and across to cover `in`; the optional
// `offsets` has its shape.
struct MultiplyAdd {
  CuSubMatrix out, in, factors, offsets;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in) && Divides(factors.rows(), in.rows()) &&
           Divides(factors.cols(), in.cols()) && (offsets.empty() || SameShape(offsets, factors));
  }
};

// Rows whose value in the column `valid` is 0 become zeros. Selected, not multiplied: they may hold
// NaN.
struct ZeroRows {
  CuSubMatrix out, valid;

  [[nodiscard]] bool Fits() const { return IsColumnFor(valid, out); }
};

// With u the uniform value number row * cols + col of the Philox stream `seed`:
// out = u > threshold ? base + slope * u : 0.
struct RandomMask {
  CuSubMatrix out;
  uint64_t seed = 0;
  float threshold = 0;
  float base = 0;
  float slope = 0;

  [[nodiscard]] static bool Fits() { return true; }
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

using ElementWiseOperations = List<Fill, Copy, Add, Transposed, Exp, Broadcast, MultiplyAdd,
                                   ZeroRows, RandomMask, AddLowerTriangle, Unpack>;

}  // namespace jebena::op
