// The three GEMMs of a TDNN layer y = x W', whose input x is spliced from tiles. They decompose
// into a GEMM per tile. A back end that takes them whole can save work, since the tiles of
// neighbouring frames share most of their rows.
#pragma once

#include "cudamatrix/cu-tiled-matrix.h"
#include "cudamatrix/ops/gemm.h"

namespace jebena::op {

// Fused. out = x * weights' + bias, or out += x * weights'. The bias is optional. With
// `applies_relu`, what is negative then becomes 0. The optional column `x_squares` grows by the
// squared length of each row of x.
struct TdnnGemm {
  CuSubMatrix out;
  CuTiledMatrix x;
  CuSubMatrix weights, bias;
  WriteMode mode = WriteMode::kOverwrite;
  bool applies_relu = false;
  CuSubMatrix x_squares;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const {
    return weights.rows() == out.cols() && TilesFit(x, out.rows(), weights.cols()) &&
           (x_squares.empty() || IsColumnFor(x_squares, out)) &&
           (bias.empty() || (IsVectorFor(bias, out) && mode == WriteMode::kOverwrite));
  }
  void Decompose(Backend& backend) const;
};

// Fused. The derivative with respect to x: x_deriv = y_deriv * weights.
struct TdnnGemmBackward {
  CuTiledMatrix x_deriv;
  CuSubMatrix y_deriv, weights;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const {
    return weights.rows() == y_deriv.cols() && TilesFit(x_deriv, y_deriv.rows(), weights.cols());
  }
  void Decompose(Backend& backend) const;
};

// Fused. And with respect to the weights: out += y_deriv' * x.
struct TdnnGemmGradient {
  CuSubMatrix out, y_deriv;
  CuTiledMatrix x;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const {
    return out.rows() == y_deriv.cols() && TilesFit(x, y_deriv.rows(), out.cols());
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
