// The three GEMMs of a linear map y = x W' whose input x is spliced from tiles. Every back end
// can do them tile by tile. One that takes them whole can save work, since the tiles of
// neighbouring frames share most of their rows.
#pragma once

#include <variant>

#include "cudamatrix/cu-tiled-matrix.h"
#include "cudamatrix/ops/common.h"

namespace jebena::op {

// out = x * weights' + bias, or out += x * weights'. The bias is optional. With `applies_relu`,
// what is negative then becomes 0. The optional column `x_squares` grows by the squared length of
// each row of x.
struct TdnnGemm {
  CuSubMatrix out;
  CuTiledMatrix x;
  CuSubMatrix weights, bias;
  WriteMode mode = WriteMode::kOverwrite;
  bool applies_relu = false;
  CuSubMatrix x_squares;

  [[nodiscard]] bool Fits() const {
    return weights.rows() == out.cols() && TilesFit(x, out.rows(), weights.cols()) &&
           (x_squares.empty() || IsColumnFor(x_squares, out)) &&
           (bias.empty() || (IsVectorFor(bias, out) && mode == WriteMode::kOverwrite));
  }
};

// The derivative with respect to x: x_deriv = y_deriv * weights.
struct TdnnGemmBackward {
  CuTiledMatrix x_deriv;
  CuSubMatrix y_deriv, weights;

  [[nodiscard]] bool Fits() const {
    return weights.rows() == y_deriv.cols() && TilesFit(x_deriv, y_deriv.rows(), weights.cols());
  }
};

// And with respect to the weights: out += y_deriv' * x.
struct TdnnGemmGradient {
  CuSubMatrix out, y_deriv;
  CuTiledMatrix x;

  [[nodiscard]] bool Fits() const {
    return out.rows() == y_deriv.cols() && TilesFit(x, y_deriv.rows(), out.cols());
  }
};

using Spliced = std::variant<TdnnGemm, TdnnGemmBackward, TdnnGemmGradient>;

}  // namespace jebena::op
