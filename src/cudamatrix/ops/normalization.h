// Normalisation of rows, in which each block of `block_dim` columns counts as a row of its own.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

inline constexpr float kMeanSquareFloor = 0x1p-66F;

inline bool FitsNormalize(const CuSubMatrix& x, const CuSubMatrix& y, int block_dim) {
  return Divides(block_dim, x.cols()) &&
         (SameShape(y, x) || HasShape(y, x.rows(), x.cols() + x.cols() / block_dim));
}

// Fused. Gives each block the root mean square `target_rms`. If `out` is wider than `in`, each
// block is followed by the log of the root mean square that it had.
struct Normalize {
  CuSubMatrix out, in;
  int block_dim = 0;
  float target_rms = 1;

  [[nodiscard]] bool Fits() const { return FitsNormalize(in, out, block_dim); }
  void Decompose(Backend& backend) const;
};

// Fused.
struct NormalizeBackward {
  CuSubMatrix out, x, y_deriv;
  int block_dim = 0;
  float target_rms = 1;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, x) && FitsNormalize(x, y_deriv, block_dim);
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = (in - its row's mean) / sqrt(the row's variance + epsilon) * scales + offsets. The
// two vectors are optional, together.
struct LayerNorm {
  CuSubMatrix out, in, scales, offsets;
  float epsilon = 0;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in) &&
           (scales.empty() || (IsVectorFor(scales, in) && IsVectorFor(offsets, in)));
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = the derivative of x.
struct LayerNormBackward {
  CuSubMatrix out, x, y_deriv, scales;
  float epsilon = 0;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, x) && SameShape(y_deriv, x) && IsVectorFor(scales, x);
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
