#include "cudamatrix/ops/tdnn.h"

#include "cudamatrix/profile-range.h"
#include "cudamatrix/scratch.h"

namespace jebena::op {
namespace {

// Of a matrix with a column for each of x, those that meet the tiles.
CuSubMatrix TiledCols(const SplicedRows& x, const CuSubMatrix& matrix) {
  return matrix.Cols(0, matrix.cols() - (x.ends_with_one ? 1 : 0));
}

bool CanProject(const Projection& projection, const SplicedRows& x) {
  return projection.empty() ||
         (HasShape(projection.out, x.rows, projection.directions.rows()) &&
          HasShape(projection.squares, 1, x.rows) &&
          TilesFit(x.tiles, x.rows, TiledCols(x, projection.directions).cols()));
}

void Project(Backend& backend, const Projection& projection, const SplicedRows& x) {
  if (projection.empty()) return;
  const ProfileRange range(backend, "projection");
  Scratch scratch(backend);
  const CuSubVector bias = scratch.Vector(x.ends_with_one ? projection.out.cols() : 0);
  backend.Run(Copy(bias.AsColumn(), LastCol(projection.directions)));
  backend.Run(Fill(projection.out, OrConstant(bias.AsRow(), 0)));
  backend.Run(Fill(projection.squares, x.ends_with_one ? 1.0F : 0.0F));
  backend.Run(TdnnGemm{.out = projection.out,
                       .x = x.tiles,
                       .weights = TiledCols(x, projection.directions),
                       .mode = WriteMode::kAccumulate,
                       .x_squares = projection.squares.AsColumn()});
}

}  // namespace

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
  if (!start.copies.empty()) {
    backend.Run(start);
    return backend.Run(TdnnGemmBackward{x_deriv, y_deriv, weights, precision});
  }
  for (const CuTile& tile : x_deriv) {
    backend.Run(Gemm{tile.view, RowsBeside(tile, y_deriv), ColsBelow(tile, weights),
                     Transpose::kNeither, 1, tile.mode, precision});
  }
}

Gemm TdnnGemmGradient::PartOf(const CuTile& tile) const {
  return {ColsBelow(tile, out),
          RowsBeside(tile, y_deriv),
          tile.view,
          Transpose::kLeft,
          1,
          WriteMode::kAccumulate,
          precision};
}

void TdnnGemmGradient::Decompose(Backend& backend) const {
  for (const CuTile& tile : x) backend.Run(PartOf(tile));
}

bool OuterProducts::Fits() const {
  const CuTile whole{y_deriv};
  return x.rows > 0 && CanProject(of_x, x) && CanProject(of_y_deriv, {x.rows, {&whole, 1}}) &&
         (sum.empty() || (sum.IsPlain() && HasSize(y_deriv, x.rows, sum.rows()) &&
                          TilesFit(x.tiles, x.rows, TiledCols(x, sum).cols())));
}

void OuterProducts::Decompose(Backend& backend) const {
  if (!sum.empty()) {
    if (mode == WriteMode::kOverwrite) backend.Run(Fill(sum));
    backend.Run(TdnnGemmGradient{TiledCols(x, sum), y_deriv, x.tiles, precision});
  }
  if (!sum.empty() && x.ends_with_one) {
    Scratch scratch(backend);
    const CuSubVector bias = scratch.Vector(sum.rows());
    backend.Run(ColumnSums{Functor::kIdentity, bias.AsRow(), {y_deriv}});
    backend.Run(Add(LastCol(sum), bias.AsColumn()));
  }
  const CuTile whole{y_deriv};
  Project(backend, of_y_deriv, {x.rows, {&whole, 1}});
  Project(backend, of_x, x);
}

}  // namespace jebena::op
