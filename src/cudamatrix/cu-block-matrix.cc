#include "cudamatrix/cu-block-matrix.h"

namespace jebena {

void CuBlockMatrix::AddProductWithTransposed(Backend& backend, const CuSubMatrix& out,
                                             const CuSubMatrix& x) const {
  for (int k = 0; k < blocks_; ++k) {
    backend.Run(
        op::Gemm{Part(out, k), Part(x, k), Block(k), Transpose::kRight, 1, WriteMode::kAccumulate});
  }
}

void CuBlockMatrix::SetProduct(Backend& backend, const CuSubMatrix& out,
                               const CuSubMatrix& y) const {
  for (int k = 0; k < blocks_; ++k) backend.Run(op::Gemm{Part(out, k), Part(y, k), Block(k)});
}

void CuBlockMatrix::AddTransposedProduct(Backend& backend, const CuSubMatrix& y,
                                         const CuSubMatrix& x) const {
  for (int k = 0; k < blocks_; ++k) {
    backend.Run(
        op::Gemm{Block(k), Part(y, k), Part(x, k), Transpose::kLeft, 1, WriteMode::kAccumulate});
  }
}

}  // namespace jebena
