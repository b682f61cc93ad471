// Convolution as GEMMs of column ranges, one for each height, so that it needs no patches.
#pragma once

#include "cudamatrix/gpu/gemm.h"

namespace jebena::gpu {

// Calls `visit(x, y, weights)` with the columns of each that meet in one GEMM.
template <class Visit>
void ForEachGemm(const op::ConvolutionShape& shape, const CuSubMatrix& x, const CuSubMatrix& y,
                 const CuSubMatrix& weights, const Visit& visit) {
  for (int col = 0; col < y.cols(); col += shape.filters_out) {
    shape.ForEachOverlap(col / shape.filters_out, x.cols(), [&](const auto& overlap) {
      visit(x.Cols(overlap.x_col, overlap.cols), y.Cols(col, shape.filters_out),
            weights.Cols(overlap.weights_col, overlap.cols));
    });
  }
}

inline void Enqueue(Launcher& gpu, const op::Convolve& op) {
  for (int col = 0; !op.bias.empty() && col < op.out.cols(); col += op.bias.cols()) {
    Enqueue(gpu, op::Broadcast{op.out.Cols(col, op.bias.cols()), op.bias});
  }
  ForEachGemm(op.shape, op.x, op.out, op.weights, [&](auto x, auto y, auto weights) {
    Enqueue(gpu, op::Gemm{y, x, weights, Transpose::kRight, 1, WriteMode::kAccumulate});
  });
}

inline void Enqueue(Launcher& gpu, const op::ConvolveBackward& op) {
  if (op.mode == WriteMode::kOverwrite) Enqueue(gpu, op::Fill{op.out});
  ForEachGemm(op.shape, op.out, op.y_deriv, op.weights, [&](auto x, auto y, auto weights) {
    Enqueue(gpu, op::Gemm{x, y, weights, Transpose::kNeither, 1, WriteMode::kAccumulate});
  });
}

inline void Enqueue(Launcher& gpu, const op::AddConvolutionGradient& op) {
  ForEachGemm(op.shape, op.x, op.y_deriv, op.out, [&](auto x, auto y, auto weights) {
    Enqueue(gpu, op::Gemm{weights, y, x, Transpose::kLeft, 1, WriteMode::kAccumulate});
  });
}

}  // namespace jebena::gpu
