// The three GEMMs of a TDNN layer y = x W', whose input x is spliced from tiles. They decompose
// into a GEMM per tile. A back end that takes them whole can save work, since the tiles of
// neighbouring frames share most of their rows. Matrices with a row per frame may be bf16, and then
// all operands may be rounded to that.
#pragma once

#include "cudamatrix/cu-tiled-matrix.h"
#include "cudamatrix/ops/copies.h"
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
           (x_squares.empty() || HasShape(x_squares, out.rows(), 1)) &&
           (bias.empty() || (HasShape(bias, 1, out.cols()) && mode == WriteMode::kOverwrite));
  }
  void Decompose(Backend& backend) const;
};

// Fused. The derivative with respect to x: x_deriv = y_deriv * weights. The copies come first. They
// mostly give the tiles what they accumulate onto, such as the derivative down a bypass connection,
// and then need no pass of their own.
struct TdnnGemmBackward {
  CuTiledMatrix x_deriv;
  CuSubMatrix y_deriv, weights;
  Precision precision = Precision::kFloat;
  Copies start;

  [[nodiscard]] bool Fits() const {
    return start.Fits() && weights.rows() == y_deriv.cols() &&
           TilesFit(x_deriv, y_deriv.rows(), weights.cols());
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
  [[nodiscard]] Gemm PartOf(const CuTile& tile) const;
  void Decompose(Backend& backend) const;
};

// Rows that are spliced from tiles, perhaps with a last column of ones, the input of a bias.
struct SplicedRows {
  int rows = 0;
  CuTiledMatrix tiles;
  bool ends_with_one = false;
};

// The bias's column, of weights or a gradient for rows that end with one.
inline CuSubMatrix LastCol(const CuSubMatrix& matrix) { return matrix.Cols(matrix.cols() - 1, 1); }

// What natural gradient needs to know of some rows: out = rows * directions', and in the vector
// `squares`, each row's squared length.
struct Projection {
  [[nodiscard]] bool empty() const { return out.empty(); }

  CuSubMatrix out, squares, directions;
};

// Fused. sum = y_deriv' * x, and the projections of both, which can share their passes over memory.
// All three are optional.
struct OuterProducts {
  CuSubMatrix sum, y_deriv;
  SplicedRows x;
  WriteMode mode = WriteMode::kOverwrite;
  Precision precision = Precision::kFloat;  // Of the sum.
  Projection of_x, of_y_deriv;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
