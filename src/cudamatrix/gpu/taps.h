// Which of the ways in tdnn.h the tiles of a GEMM allow.
#pragma once

#include <optional>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/ops/tdnn.h"

namespace jebena::gpu {

// Tiles that together have all rows of one matrix, the source. A tap is the tiles of one column.
struct Taps {
  [[nodiscard]] int count() const { return Size(first_cols); }

  // A tile's part of a matrix that has the source's rows, and a block of columns for each tap.
  [[nodiscard]] CuSubMatrix PartOf(const CuTile& tile, const CuSubMatrix& matrix) const {
    const auto tap = std::ranges::find(first_cols, tile.first_col) - first_cols.begin();
    return matrix.Rows(FirstRowIn(source, tile), tile.view.rows())
        .ColumnBlocks(count())
        .Item(static_cast<int>(tap));
  }

  CuTiledMatrix tiles;
  CuSubMatrix source;
  std::vector<int> first_cols;
};

// Whether x is a matrix as it stands.
bool IsOneTile(const op::SplicedRows& x, int cols);

// Nothing if they cannot be stacked, or if splicing moves fewer elements.
std::optional<Taps> TapsToStack(const op::SplicedRows& x, int other_cols);

// Whether a tile overwrites rows that an earlier one has written.
bool Rewrites(const Taps& taps);

// Whether the copies only share out the rows that the tiles accumulate onto, as zeros or from
// elsewhere. The tiles must be rows of one matrix.
bool CanStartInGemms(const op::TdnnGemmBackward& op);

}  // namespace jebena::gpu
