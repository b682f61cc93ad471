#include "cudamatrix/tile-by-tile.h"

namespace jebena {

void RunTileByTile(Backend& backend, const op::TdnnGemm& op) {
  if (op.x.empty() && !op.bias.empty()) backend.Run(op::Broadcast{op.out, op.bias});
  for (const CuTile& tile : op.x) {
    const CuSubMatrix out = RowsBeside(tile, op.out);
    const CuSubMatrix weights = ColsBelow(tile, op.weights);
    const bool is_first = tile.first_col == op.x.front().first_col;
    if (is_first && !op.bias.empty()) {
      backend.Run(op::Affine{out, tile.view, weights, op.bias});
    } else {
      backend.Run(op::Gemm{out, tile.view, weights, Transpose::kRight, 1,
                           is_first ? op.mode : WriteMode::kAccumulate});
    }
    if (op.x_squares.empty()) continue;
    backend.Run(
        op::RowDots{RowsBeside(tile, op.x_squares), tile.view, tile.view, WriteMode::kAccumulate});
  }
  if (op.applies_relu) backend.Run(op::Activate{Activation::kRelu, op.out, op.out});
}

void RunTileByTile(Backend& backend, const op::TdnnGemmBackward& op) {
  for (const CuTile& tile : op.x_deriv) {
    backend.Run(op::Gemm{.out = tile.view,
                         .left = RowsBeside(tile, op.y_deriv),
                         .right = ColsBelow(tile, op.weights),
                         .mode = tile.mode});
  }
}

void RunTileByTile(Backend& backend, const op::TdnnGemmGradient& op) {
  for (const CuTile& tile : op.x) {
    backend.Run(op::Gemm{ColsBelow(tile, op.out), RowsBeside(tile, op.y_deriv), tile.view,
                         Transpose::kLeft, 1, WriteMode::kAccumulate});
  }
}

}  // namespace jebena
