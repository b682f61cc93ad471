#include "cudamatrix/growing-buffer.h"

#include <algorithm>

#include "base/integers.h"
#include "cudamatrix/backend.h"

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
    buffer_ = backend_->Allocate(access_, capacity_);
  }
  return *buffer_;
}

CuSubMatrix GrowingBuffer::AsMatrix(int rows, int cols, ElementType type) {
  const int stride = PaddedStride(cols);
  return {&Reserve(SizeOf(type) * rows * stride), 0, rows, cols, stride, type};
}

Buffer* GrowingBuffer::AssignBytes(std::span<const std::byte> bytes) {
  Buffer& buffer = Reserve(bytes.size());
  if (!bytes.empty()) backend_->UploadBytes(buffer, bytes);
  return &buffer;
}

}  // namespace jebena
