#include "cudamatrix/cu-matrix.h"

namespace jebena {

CuSubMatrix CuMatrix::Assign(const Matrix& values) {
  memory_.backend().Upload(Resize(values.rows(), values.cols()), values.values());
  return view_;
}

CuSparseView CuSparseMatrix::Assign(const SparseMatrix& values) {
  view_ = {row_starts_.Assign(values.row_starts()), elements_.Assign(values.elements()),
           values.rows(), values.cols()};
  return view_;
}

Matrix Download(Backend& backend, const CuSubMatrix& matrix) {
  Matrix host(matrix.rows(), matrix.cols());
  backend.Download(matrix, host.values());
  return host;
}

}  // namespace jebena
