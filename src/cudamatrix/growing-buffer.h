// Device memory that only ever grows, so a loop that reshapes it stops allocating after its first
// round.
#pragma once

#include <memory>
#include <span>

#include "cudamatrix/cu-sub-matrix.h"

namespace jebena {

class Backend;

// What operations do with a buffer. The host may always copy to it and from it.
enum class Access { kReadWrite, kReadOnly, kWriteOnly };

// In floats, of matrices that share a buffer: 256 bytes, the most that cuBLAS's kernels ask for.
inline constexpr size_t kMatrixAlignment = 64;

// The stride that keeps rows of `cols` elements aligned.
int PaddedStride(int cols);

class GrowingBuffer {
 public:
  explicit GrowingBuffer(Backend& backend, Access access = Access::kReadWrite)
      : backend_(&backend), access_(access) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Buffer* get() const { return buffer_.get(); }

  // Growing loses the contents, and invalidates every view.
  Buffer& Reserve(size_t bytes);
  CuSubMatrix AsMatrix(int rows, int cols, ElementType type = ElementType::kFloat32);

  template <class Range>
  Buffer* Assign(const Range& values) {
    return AssignBytes(std::as_bytes(std::span(values)));
  }

 private:
  Buffer* AssignBytes(std::span<const std::byte> bytes);

  Backend* backend_;
  Access access_;
  std::unique_ptr<Buffer> buffer_;
  size_t capacity_ = 0;
};

}  // namespace jebena
