#include "cudamatrix/cu-packed-matrix.h"

namespace jebena {

CuPackedMatrix::CuPackedMatrix(Backend& backend, const PackedMatrix& values)
    : backend_(backend), rows_(values.rows()), packed_(backend), square_(backend) {
  backend.Upload(packed_.Resize(1, PackedSize(rows_)), values.values());
}

void CuPackedMatrix::SetZero() { backend_.Run(op::Fill{packed()}); }

PackedMatrix CuPackedMatrix::Download() const {
  PackedMatrix host(rows_);
  backend_.Download(packed(), host.values());
  return host;
}

void CuSpMatrix::AddTransposedProduct(const CuSubMatrix& left, const CuSubMatrix& right) {
  const CuSubMatrix product = Square();
  backend().Run(op::Gemm{product, left, right, Transpose::kLeft});
  backend().Run(op::AddLowerTriangle{packed(), product});
}

void CuTpMatrix::Multiply(const CuSubMatrix& out, const CuSubMatrix& right) {
  const CuSubMatrix triangle = Square();
  backend().Run(op::Unpack{triangle, packed()});
  backend().Run(op::Gemm{out, triangle, right});
}

}  // namespace jebena
