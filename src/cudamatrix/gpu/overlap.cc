#include "cudamatrix/gpu/overlap.h"

#include <algorithm>
#include <utility>

namespace jebena::gpu {
namespace {

int64_t FirstByte(const CuSubMatrix& view) {
  return static_cast<int64_t>(SizeOf(view.type()) * view.offset());
}
int64_t EndByte(const CuSubMatrix& view) {
  return FirstByte(view.Row(view.rows() - 1)) + BytesOf(view.Row(0));
}

}  // namespace

Overlap::Overlap(const CuSubMatrix& a, const CuSubMatrix& b) {
  if (a.empty() || b.empty() || a.buffer() != b.buffer() || EndByte(a) <= FirstByte(b) ||
      EndByte(b) <= FirstByte(a))
    return;
  if (a.type() != b.type() || a.stride() != b.stride()) {
    exists = true;
    return;
  }
  // In the grid of `a`, a row of `b` starts in some column, and may run on into the next row.
  const auto distance = static_cast<int64_t>(b.offset() - a.offset());
  const auto col = static_cast<int>((distance % a.stride() + a.stride()) % a.stride());
  const auto row = static_cast<int>((distance - col) / a.stride());
  for (const auto& [top, left] : {std::pair(row, col), {row + 1, col - a.stride()}}) {
    const int first_row = std::max(top, 0);
    const int first_col = std::max(left, 0);
    const int rows = std::min(top + b.rows(), a.rows()) - first_row;
    const int cols = std::min(left + b.cols(), a.cols()) - first_col;
    if (rows <= 0 || cols <= 0) continue;
    is_block = !std::exchange(exists, true);
    in_a = {first_row, first_col, rows, cols};
    in_b = {first_row - top, first_col - left, rows, cols};
  }
}

std::vector<Block> Around(const Block& block, const CuSubMatrix& matrix) {
  const auto [row, col, rows, cols] = block;
  std::vector<Block> blocks = {{0, 0, row, matrix.cols()},
                               {row, 0, rows, col},
                               {row, col + cols, rows, matrix.cols() - col - cols},
                               {row + rows, 0, matrix.rows() - row - rows, matrix.cols()}};
  std::erase_if(blocks, [](const Block& one) { return one.rows == 0 || one.cols == 0; });
  return blocks;
}

}  // namespace jebena::gpu
