#include "cudamatrix/cu-matrix.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {

int PaddedStride(int cols) {
  constexpr int kCacheLineFloats = 16;
  // Rows that lie a multiple of this apart compete for the same few cache sets.
  constexpr int kConflictingFloats = 256;
  if (cols < kCacheLineFloats) return cols;
  const int stride = RoundUp(cols, kCacheLineFloats);
  return stride % kConflictingFloats == 0 ? stride + kCacheLineFloats : stride;
}

Buffer& GrowingBuffer::Reserve(size_t bytes) {
  if (!buffer_ || bytes > capacity_) {
    buffer_.reset();  // First, so that the old and the new never exist together.
    capacity_ = std::max<size_t>(bytes, 1);
    buffer_ = backend_->AllocateFor(access_, capacity_);
  }
  return *buffer_;
}

CuSubMatrix CuMatrix::Resize(int rows, int cols) {
  const int stride = PaddedStride(cols);
  view_ = {&memory_.Reserve(sizeof(float) * rows * stride), 0, rows, cols, stride};
  return view_;
}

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
