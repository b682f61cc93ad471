// Normalisation of rows, in which each block of `block_dim` columns counts as a row of its own, and
// the one part of batch-norm that is more than a map or a sum.
#pragma once

#include <optional>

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

// For a ReLU whose output is batch-norm's input. Both vectors are optional: `repair` is as in
// ReluBackward, and `deriv_squares` grows by the squares of the derivative at that output.
struct FusedRelu {
  CuSubMatrix repair, deriv_squares;
};

// Fused. The last pass of batch-norm's derivative, with a vector for each of its four statistics:
//
//   out = scale * (y_deriv * dropout_mask - deriv_mean - (x - mean) * deriv_slope)
//
// The optional mask repeats down the matrix. Rows that the optional column `valid` marks with 0
// have no derivative at x. With a `relu`, `out` is the derivative at its input.
struct BatchNormBackward {
  CuSubMatrix out, x, y_deriv;
  CuSubMatrix mean, scale, deriv_mean, deriv_slope;
  CuSubMatrix dropout_mask, valid;
  std::optional<FusedRelu> relu;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
