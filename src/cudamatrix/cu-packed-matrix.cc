#include "cudamatrix/cu-packed-matrix.h"

#include "cudamatrix/scratch.h"

namespace jebena {

void CuPackedMatrix::Assign(const PackedMatrix& values) {
  rows_ = values.rows();
  backend_.Upload(packed_.Resize(1, PackedSize(rows_)), values.values());
}

void CuPackedMatrix::SetZero(int rows) {
  rows_ = rows;
  backend_.Run(op::Fill(packed_.Resize(1, PackedSize(rows_))));
}

PackedMatrix CuPackedMatrix::Download() const {
  PackedMatrix host(rows_);
  backend_.Download(packed(), host.values());
  return host;
}

void CuSpMatrix::AddGemm(const CuSubMatrix& left, const CuSubMatrix& right, Transpose transpose) {
  Scratch scratch(backend_);
  const CuSubMatrix square = scratch.Matrix(rows_, rows_);
  backend_.Run(op::Gemm{square, left, right, transpose});
  backend_.Run(op::AddLowerTriangle{packed(), square});
}

void CuTpMatrix::Multiply(const CuSubMatrix& out, const CuSubMatrix& right) const {
  Scratch scratch(backend_);
  const CuSubMatrix square = scratch.Matrix(rows_, rows_);
  backend_.Run(op::Unpack{square, packed()});
  backend_.Run(op::Gemm{out, square, right});
}

}  // namespace jebena
