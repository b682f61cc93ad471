// Normalisation. Each block of `block_dim` columns counts as a row of its own.
#pragma once

#include <algorithm>
#include <optional>

#include "cudamatrix/ops/common.h"

namespace jebena::op {

inline constexpr float kMeanSquareFloor = 0x1p-66F;

inline bool FitsNormalize(const CuSubMatrix& x, const CuSubMatrix& y, int block_dim) {
  return Divides(block_dim, x.cols()) &&
         (SameShape(y, x) || HasShape(y, x.rows(), x.cols() + x.cols() / block_dim));
}

// Fused. Gives each block the root mean square `target_rms`. If `out` is wider than `in`, each block is
// followed by the log of the root mean square that it had.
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

struct BatchNormShape {
  static constexpr int kMemoRows = 4;
  static constexpr int kMeanRow = 0;
  static constexpr int kScaleRow = 1;

  // A step of a loop may have only padded rows.
  [[nodiscard]] float SampleCount(int cols) const {
    const int blocks = cols / block_dim;
    return static_cast<float>(std::max(valid_rows, 1)) * static_cast<float>(blocks);
  }

  int block_dim = 0;
  int valid_rows = 0;  // The other rows hold zeros.
  float epsilon = 0;
  float target_rms = 1;
};

inline bool FitsBatchNorm(const CuSubMatrix& x, const CuSubMatrix& memo,
                          const BatchNormShape& shape) {
  return Divides(shape.block_dim, x.cols()) && shape.valid_rows >= 0 &&
         shape.valid_rows <= x.rows() && HasShape(memo, BatchNormShape::kMemoRows, x.cols());
}

// Fused. Finds the mean and the scale that give each column mean 0 and root mean square `target_rms`. They
// are two rows of the memo `out`, which is as wide as `in` and also serves the backward pass. The
// optional `sums` and `squares`, one block wide, grow by those of `in`.
struct BatchNormMoments {
  CuSubMatrix out, in, sums, squares;
  BatchNormShape shape;

  [[nodiscard]] bool Fits() const {
    return FitsBatchNorm(in, out, shape) && SameShape(sums, squares) &&
           (sums.empty() || HasShape(sums, 1, shape.block_dim));
  }
  void Decompose(Backend& backend) const;
};

// A dropout mask is as wide as the matrix, and repeated down it.
inline bool IsDropoutMaskFor(const CuSubMatrix& dropout_mask, const CuSubMatrix& matrix) {
  return dropout_mask.cols() == matrix.cols() && Divides(dropout_mask.rows(), matrix.rows());
}

// Fused. out = (in - mean) * scale * dropout_mask + bypass_scale * bypass. The last two are optional, and so is
// the column `valid`, whose zeros leave a row only its bypass.
struct BatchNorm {
  CuSubMatrix out, in, mean, scale, dropout_mask, bypass, valid;
  float bypass_scale = 1;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in) && IsVectorFor(mean, in) && IsVectorFor(scale, in) &&
           (dropout_mask.empty() || IsDropoutMaskFor(dropout_mask, in)) &&
           (bypass.empty() || SameShape(bypass, in)) && (valid.empty() || IsColumnFor(valid, in));
  }
  void Decompose(Backend& backend) const;
};

// For a ReLU whose output is batch-norm's input. Both vectors are optional: `repair` is as in
// ReluBackward, and `deriv_squares` grows by the squares of the derivative at that output.
struct FusedRelu {
  CuSubMatrix repair, deriv_squares;
};

// Fused. y_deriv is first multiplied by the optional `dropout_mask`. Rows that the optional column `valid`
// marks with 0 have no derivative at x. With a `ReLU`, `out` is the derivative at its input.
struct BatchNormBackward {
  CuSubMatrix out, x, y_deriv, memo;
  BatchNormShape shape;
  CuSubMatrix dropout_mask, valid;
  std::optional<FusedRelu> relu;

  [[nodiscard]] bool Fits() const {
    const auto fits = [&](const CuSubMatrix& vector) {
      return vector.empty() || IsVectorFor(vector, x);
    };
    return SameShape(out, x) && SameShape(out, y_deriv) && FitsBatchNorm(x, memo, shape) &&
           (dropout_mask.empty() || IsDropoutMaskFor(dropout_mask, x)) &&
           (valid.empty() || IsColumnFor(valid, x)) &&
           (!relu || (fits(relu->repair) && fits(relu->deriv_squares)));
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
