// Convolution along the height of each row, whose column is height * filters + filter. With W_k the
// k-th block of filters_in columns of `weights`,
//
//   y(h) = the sum over k of W_k x(h * step + offsets[k]),     x being zero outside its heights.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "cudamatrix/cu-tiled-matrix.h"
#include "cudamatrix/ops/gemm.h"

namespace jebena::op {

struct ConvolutionShape {
  // Columns of x that meet consecutive columns of the weights.
  struct Overlap {
    int x_col;
    int weights_col;
    int cols;
  };

  // Calls `visit(overlap)` for what output height `height` reads of an input of `x_cols` columns.
  template <class Visit>
  void ForEachOverlap(int height, int x_cols, const Visit& visit) const {
    Overlap overlap{};
    for (int k = 0; k < static_cast<int>(offsets.size()); ++k) {
      const int source = height * step + offsets[k];
      if (source < 0 || source >= x_cols / filters_in) continue;
      if (overlap.cols > 0 && offsets[k] != offsets[k - 1] + 1) visit(std::exchange(overlap, {}));
      if (overlap.cols == 0) overlap = {source * filters_in, k * filters_in, 0};
      overlap.cols += filters_in;
    }
    if (overlap.cols > 0) visit(overlap);
  }

  // From one offset to the next, if that is the same throughout.
  [[nodiscard]] std::optional<int> Spacing() const;

  [[nodiscard]] bool Fits(const CuSubMatrix& x, const CuSubMatrix& y,
                          const CuSubMatrix& weights) const {
    return x.rows() == y.rows() && Divides(filters_in, x.cols()) &&
           Divides(filters_out, y.cols()) && step > 0 &&
           HasShape(weights, filters_out, filters_in * static_cast<int>(offsets.size()));
  }

  int filters_in = 0;
  int filters_out = 0;
  int step = 1;
  std::span<const int> offsets;  // Increasing. They need only last until Backend::Run() returns.
};

// Fused. out = y + `bias` at every height. Without a bias, out += y.
struct Convolve {
  CuSubMatrix out, x, weights, bias;
  ConvolutionShape shape;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const {
    return shape.Fits(x, out, weights) && (bias.empty() || HasShape(bias, 1, shape.filters_out));
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = the derivative of x.
struct ConvolveBackward {
  CuSubMatrix out, y_deriv, weights;
  ConvolutionShape shape;
  WriteMode mode = WriteMode::kOverwrite;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const { return shape.Fits(out, y_deriv, weights); }
  void Decompose(Backend& backend) const;
};

// Fused. out += the derivative of the weights.
struct AddConvolutionGradient {
  CuSubMatrix out, x, y_deriv;
  ConvolutionShape shape;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const { return x.rows() > 0 && shape.Fits(x, y_deriv, out); }
  void Decompose(Backend& backend) const;
};

// Convolution over time too: the sum of such convolutions over the frames of a spliced input. Each
// frame has a shape, and their weights lie side by side. As with a TdnnGemm, a back end that takes
// all frames at once can save work.
using FrameShapes = std::span<const ConvolutionShape>;

// Fused. out = y + `bias` at every height. The tiles of some frame must cover all rows.
struct Convolve2d {
  CuSubMatrix out;
  CuTiledMatrix x;
  CuSubMatrix weights, bias;
  FrameShapes frames;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// Fused. The derivative of x.
struct Convolve2dBackward {
  CuTiledMatrix x_deriv;
  CuSubMatrix y_deriv, weights;
  FrameShapes frames;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

// Fused. out += the derivative of the weights.
struct Convolve2dGradient {
  CuSubMatrix out, y_deriv;
  CuTiledMatrix x;
  FrameShapes frames;
  Precision precision = Precision::kFloat;

  [[nodiscard]] bool Fits() const;
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
