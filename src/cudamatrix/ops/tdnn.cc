#include "cudamatrix/ops/tdnn.h"

#include "cudamatrix/backend.h"

namespace jebena::op {

void TdnnGemm::Decompose(Backend& backend) const {
  if (x.empty() && !bias.empty()) backend.Run(Fill(out, bias));
  for (const CuTile& tile : x) {
    const Affine part{RowsBeside(tile, out), tile.view, ColsBelow(tile, weights), bias, precision};
    const bool is_first = tile.first_col == x.front().first_col;
    is_first && !bias.empty() ? backend.Run(part)
                              : backend.Run(part.AsGemm(is_first ? mode : WriteMode::kAccumulate));
    if (x_squares.empty()) continue;
    backend.Run(RowDots(RowsBeside(tile, x_squares), tile.view, tile.view, WriteMode::kAccumulate));
  }
  if (applies_relu) backend.Run(Map{Functor::kRelu, out, {out}});
}

void TdnnGemmBackward::Decompose(Backend& backend) const {
  for (const CuTile& tile : x_deriv) {
    backend.Run(Gemm{tile.view, RowsBeside(tile, y_deriv), ColsBelow(tile, weights),
                     Transpose::kNeither, 1, tile.mode, precision});
  }
}

void TdnnGemmGradient::Decompose(Backend& backend) const {
  for (const CuTile& tile : x) {
    backend.Run(Gemm{ColsBelow(tile, out), RowsBeside(tile, y_deriv), tile.view, Transpose::kLeft,
                     1, WriteMode::kAccumulate, precision});
  }
}

}  // namespace jebena::op
