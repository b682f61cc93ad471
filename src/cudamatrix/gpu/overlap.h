// The memory that two views share.
#pragma once

#include <vector>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena::gpu {

struct Block {
  int row, col, rows, cols;
};

struct Overlap {
  Overlap(const CuSubMatrix& a, const CuSubMatrix& b);

  bool exists = false;    // Perhaps wrongly, for views of other strides or types.
  bool is_block = false;  // In both views.
  Block in_a{}, in_b{};
};

// What remains of a matrix without the block.
std::vector<Block> Around(const Block& block, const CuSubMatrix& matrix);

}  // namespace jebena::gpu
