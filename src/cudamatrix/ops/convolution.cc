// Convolution as GEMMs of column ranges, one for each height, so that it needs no im2col.
#include "cudamatrix/ops/convolution.h"

#include <algorithm>
#include <optional>

#include "base/integers.h"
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

int FrameOf(const CuTile& tile) { return tile.first_col / tile.view.cols(); }

int WeightCols(FrameShapes frames) {
  int cols = 0;
  for (const ConvolutionShape& shape : frames) cols += shape.filters_in * Size(shape.offsets);
  return cols;
}

CuSubMatrix WeightsOf(const CuTile& tile, FrameShapes frames, const CuSubMatrix& weights) {
  return weights.Cols(WeightCols(frames.first(FrameOf(tile))),
                      WeightCols(frames.subspan(FrameOf(tile), 1)));
}

bool FramesFit(FrameShapes frames, CuTiledMatrix x, const CuSubMatrix& y,
               const CuSubMatrix& weights) {
  return weights.cols() == WeightCols(frames) && std::ranges::all_of(x, [&](const CuTile& tile) {
           return TilesFit({&tile, 1}, y.rows(), Size(frames) * tile.view.cols()) &&
                  frames[FrameOf(tile)].Fits(tile.view, RowsBeside(tile, y),
                                             WeightsOf(tile, frames, weights));
         });
}

std::optional<int> FrameWithAllRows(CuTiledMatrix x, int rows) {
  for (int i = 0, covered = 0; i < Size(x); ++i) {
    covered = (i > 0 && x[i].first_col == x[i - 1].first_col ? covered : 0) + x[i].view.rows();
    if (covered == rows) return FrameOf(x[i]);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> ConvolutionShape::Spacing() const {
  const int spacing = Size(offsets) > 1 ? offsets[1] - offsets[0] : 1;
  const auto differs = [&](int offset, int next) { return next - offset != spacing; };
  if (std::ranges::adjacent_find(offsets, differs) != offsets.end()) return std::nullopt;
  return spacing;
}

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

bool Convolve2d::Fits() const {
  return FramesFit(frames, x, out, weights) && HasShape(bias, 1, weights.rows()) &&
         FrameWithAllRows(x, out.rows());
}

// A frame that covers all rows goes first, and brings the bias.
void Convolve2d::Decompose(Backend& backend) const {
  const std::optional<int> lead = FrameWithAllRows(x, out.rows());
  for (const bool leads : {true, false}) {
    for (const CuTile& tile : x) {
      if ((FrameOf(tile) == lead) != leads) continue;
      backend.Run(Convolve{RowsBeside(tile, out), tile.view, WeightsOf(tile, frames, weights),
                           leads ? bias : CuSubMatrix(), frames[FrameOf(tile)], precision});
    }
  }
}

bool Convolve2dBackward::Fits() const { return FramesFit(frames, x_deriv, y_deriv, weights); }

void Convolve2dBackward::Decompose(Backend& backend) const {
  for (const CuTile& tile : x_deriv) {
    backend.Run(ConvolveBackward{tile.view, RowsBeside(tile, y_deriv),
                                 WeightsOf(tile, frames, weights), frames[FrameOf(tile)], tile.mode,
                                 precision});
  }
}

bool Convolve2dGradient::Fits() const { return FramesFit(frames, x, y_deriv, out); }

void Convolve2dGradient::Decompose(Backend& backend) const {
  for (const CuTile& tile : x) {
    backend.Run(AddConvolutionGradient{WeightsOf(tile, frames, out), tile.view,
                                       RowsBeside(tile, y_deriv), frames[FrameOf(tile)],
                                       precision});
  }
}

}  // namespace jebena::op
