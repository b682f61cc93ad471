// A block-diagonal matrix, as a view of its blocks, one below another, or of one that repeats.
#pragma once

#include "cudamatrix/backend.h"

namespace jebena {

class CuBlockMatrix {
 public:
  CuBlockMatrix(Device device, const CuSubMatrix& stacked, int block_rows, int blocks)
      : device_(device),
        blocks_(stacked.Rows(0, block_rows)
                    .Batched(blocks,
                             stacked.rows() == block_rows ? 0 : block_rows * stacked.stride())) {}

  // out += x * this'.
  void AddForward(const CuSubMatrix& out, const CuSubMatrix& x) const {
    Run(Split(out), Split(x), blocks_, Transpose::kRight, WriteMode::kAccumulate);
  }
  // out = y * this.
  void SetBackward(const CuSubMatrix& out, const CuSubMatrix& y) const {
    Run(Split(out), Split(y), blocks_, Transpose::kNeither, WriteMode::kOverwrite);
  }
  // this += the diagonal blocks of y' * x.
  void AddGradient(const CuSubMatrix& y, const CuSubMatrix& x) const {
    Run(blocks_, Split(y), Split(x), Transpose::kLeft, WriteMode::kAccumulate);
  }

 private:
  [[nodiscard]] CuSubMatrix Split(const CuSubMatrix& operand) const {
    return operand.ColumnBlocks(blocks_.batch());
  }
  void Run(const CuSubMatrix& out, const CuSubMatrix& left, const CuSubMatrix& right,
           Transpose transpose, WriteMode mode) const {
    device_.backend.Run(op::BatchedGemm{{out, left, right, transpose, 1, mode, device_.precision}});
  }

  Device device_;
  CuSubMatrix blocks_;
};

}  // namespace jebena
