// Convolution as GEMMs of column ranges, one for each height, so that it needs no im2col.
#include "cudamatrix/ops/convolution.h"

#include "cudamatrix/backend.h"

namespace jebena::op {
namespace {

constexpr WriteMode kAdd = WriteMode::kAccumulate;

// Calls `visit(x, y, weights)` with the columns of each that meet in one GEMM.
template <class Visit>
void ForEachGemm(const ConvolutionShape& shape, const CuSubMatrix& x, const CuSubMatrix& y,
                 const CuSubMatrix& weights, const Visit& visit) {
  for (int col = 0; col < y.cols(); col += shape.filters_out) {
    shape.ForEachOverlap(col / shape.filters_out, x.cols(), [&](const auto& overlap) {
      visit(x.Cols(overlap.x_col, overlap.cols), y.Cols(col, shape.filters_out),
            weights.Cols(overlap.weights_col, overlap.cols));
    });
  }
}

}  // namespace

void Convolve::Decompose(Backend& backend) const {
  if (!bias.empty()) backend.Run(Fill(out, bias));
  ForEachGemm(shape, x, out, weights, [&](auto in, auto y, auto filters) {
    backend.Run(Gemm{y, in, filters, Transpose::kRight, 1, kAdd, precision});
  });
}

void ConvolveBackward::Decompose(Backend& backend) const {
  if (mode == WriteMode::kOverwrite) backend.Run(Fill(out));
  ForEachGemm(shape, out, y_deriv, weights, [&](auto dx, auto dy, auto filters) {
    backend.Run(Gemm{dx, dy, filters, Transpose::kNeither, 1, kAdd, precision});
  });
}

void AddConvolutionGradient::Decompose(Backend& backend) const {
  ForEachGemm(shape, x, y_deriv, out, [&](auto in, auto dy, auto gradient) {
    backend.Run(Gemm{gradient, dy, in, Transpose::kLeft, 1, kAdd, precision});
  });
}

}  // namespace jebena::op
