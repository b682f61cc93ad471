#include "cudamatrix/eager.h"

#include <algorithm>

namespace jebena {

Eager Eager::Filled(Scratch& scratch, int rows, int cols, float value) {
  const Eager filled(scratch, scratch.Matrix(rows, cols));
  return filled.ResultOf(op::Fill(filled.view_, value));
}

Operands Eager::Before(const Operands& others) const {
  Operands all = {view_};
  for (const Operand& other : others) all.Append(other);
  return all;
}

Eager Eager::Map(Functor functor, const Operands& others) const {
  int rows = view_.rows();
  int cols = view_.cols();
  for (const Operand& other : others) {
    rows = std::max(rows, other.view.rows());
    cols = std::max(cols, other.view.cols());
  }
  return ResultOf(op::Map{functor, scratch_->Matrix(rows, cols), Before(others)});
}

Eager Eager::RowSums(Functor functor, const Operands& others) const {
  return ResultOf(op::RowSums{functor, scratch_->Matrix(view_.rows(), 1), Before(others)});
}

Eager Eager::ColumnSums(Functor functor) const {
  return ResultOf(op::ColumnSums{functor, scratch_->Matrix(1, view_.cols()), {view_}});
}

Eager Eager::SumBlocks(int block_dim) const {
  if (block_dim == view_.cols()) return *this;
  return Eager(*scratch_, view_.Reshaped(view_.cols() / block_dim, block_dim)).ColumnSums();
}

}  // namespace jebena
