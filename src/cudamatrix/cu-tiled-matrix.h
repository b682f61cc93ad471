// A matrix made of views of other matrices, side by side and one above another. This is how a
// linear map reads spliced frames without a spliced copy: its GEMM is a sum over the tiles.
#pragma once

#include <algorithm>
#include <span>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {

struct CuTile {
  CuSubMatrix view;
  // Where it lies in the whole.
  int first_row = 0;
  int first_col = 0;
  // For a tile that is written. Tiles may be views of the same memory, and are written in order.
  WriteMode mode = WriteMode::kOverwrite;
};

// The rows of `matrix` that lie beside the tile.
inline CuSubMatrix RowsBeside(const CuTile& tile, const CuSubMatrix& matrix) {
  return matrix.Rows(tile.first_row, tile.view.rows());
}

// And the columns below it.
inline CuSubMatrix ColsBelow(const CuTile& tile, const CuSubMatrix& matrix) {
  return matrix.Cols(tile.first_col, tile.view.cols());
}

// The tiles cover no place twice, and come in order of their first column. Where there is none the
// matrix is zero; to overwrite a GEMM's result, those of the first column must cover all rows.
using CuTiledMatrix = std::span<const CuTile>;

// The least matrix of which all tiles are rows. They must ShareRows().
inline CuSubMatrix HullOf(CuTiledMatrix tiles) {
  const CuSubMatrix& any = tiles.front().view;
  size_t begin = any.offset();
  size_t end = begin;
  for (const CuTile& tile : tiles) {
    begin = std::min(begin, tile.view.offset());
    end = std::max(end, tile.view.offset() + size_t{1} * tile.view.rows() * any.stride());
  }
  return {any.buffer(), begin,        static_cast<int>((end - begin) / any.stride()),
          any.cols(),   any.stride(), any.type()};
}

inline int FirstRowIn(const CuSubMatrix& hull, const CuTile& tile) {
  return static_cast<int>((tile.view.offset() - hull.offset()) / hull.stride());
}

inline bool TilesFit(CuTiledMatrix tiles, int rows, int cols) {
  return std::ranges::all_of(tiles, [&](const CuTile& tile) {
    return !tile.view.empty() && tile.first_row >= 0 && tile.first_row + tile.view.rows() <= rows &&
           tile.first_col >= 0 && tile.first_col + tile.view.cols() <= cols;
  });
}

}  // namespace jebena
