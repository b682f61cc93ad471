// Batch-norm in two passes each way, with the ReLU before it and the dropout and bypass connection
// after it. Matrices with a row per frame may be bf16. The optional `dropout_mask` repeats down the
// matrix, and the optional column `valid` marks padded rows with 0.
#pragma once

#include <optional>

#include "cudamatrix/cu-tiled-matrix.h"
#include "cudamatrix/ops/common.h"

namespace jebena::op {

// Batch-norm's input x. With `applies_relu`, `values` are those before the ReLU, whose output is
// then never stored.
struct BatchNormInput {
  CuSubMatrix values;
  bool applies_relu = false;
};

// The moments are over all rows and all blocks of `block_dim` columns, and repeat for each block.
// Padded rows hold zeros, and are not among the `samples`.
struct Moments {
  int block_dim = 0;
  float samples = 1;
  float target_rms = 1;
};

// Optional vectors that grow by the sums of x, and of the ReLU's slope.
struct ReluStatistics {
  CuSubMatrix values, slopes;
};

// Fused. The two rows of `out` become x's mean, and the scale target_rms / sqrt(variance +
// epsilon). The optional `sums` and `squares` of one block grow by those of x. The ReLU's
// statistics are added by a Strand.
struct BatchNormMoments {
  CuSubMatrix out;
  BatchNormInput x;
  Moments moments;
  float epsilon = 0;
  CuSubMatrix sums, squares;
  ReluStatistics relu;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// Fused. out = (x - mean) * scale * dropout_mask + bypass_scale * bypass. The optional bypass
// covers all rows; with it, padded rows have no first term.
struct BatchNorm {
  CuSubMatrix out;
  BatchNormInput x;
  CuSubMatrix mean, scale, dropout_mask, valid;
  CuTiledMatrix bypass;
  float bypass_scale = 1;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// Fused. The two rows of `out` become the mean of y_deriv * dropout_mask, and the slope of its
// regression on x. Padded rows of y_deriv may hold anything, here and below.
struct BatchNormDerivMoments {
  CuSubMatrix out;
  BatchNormInput x;
  CuSubMatrix y_deriv, mean, scale, dropout_mask;
  Moments moments;
  CuSubMatrix valid;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// The backward pass of the ReLU. Both vectors are optional: `repair` is as in ReluBackward, and
// `deriv_squares` grows, by a Strand, by the squares of the derivative at its output.
struct FusedRelu {
  CuSubMatrix repair, deriv_squares;
};

// Fused. out = scale * (y_deriv * dropout_mask - deriv_mean - (x - mean) * deriv_slope), and 0 in
// padded rows. With a `relu`, `out` is the derivative at its input.
struct BatchNormBackward {
  CuSubMatrix out;
  BatchNormInput x;
  CuSubMatrix y_deriv;
  CuSubMatrix mean, scale, deriv_mean, deriv_slope;
  CuSubMatrix dropout_mask, valid;
  std::optional<FusedRelu> relu;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
