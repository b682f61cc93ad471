// Matrices that own their device memory. They only ever grow, so a loop that reshapes them stops
// allocating after its first round.
#pragma once

#include <memory>

#include "cudamatrix/backend.h"
#include "matrix/matrix.h"
#include "matrix/sparse-matrix.h"

namespace jebena {

// The stride that keeps rows of `cols` floats aligned.
int PaddedStride(int cols);

class GrowingBuffer {
 public:
  explicit GrowingBuffer(Backend& backend, Access access = Access::kReadWrite)
      : backend_(&backend), access_(access) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Buffer* get() const { return buffer_.get(); }

  // Growing loses the contents, and spoils every view.
  Buffer& Reserve(size_t bytes);

  template <class Range>
  Buffer* Assign(const Range& values) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    backend_->UploadBytes(Reserve(bytes.size()), bytes);
    return get();
  }

 private:
  Backend* backend_;
  Access access_;
  std::unique_ptr<Buffer> buffer_;
  size_t capacity_ = 0;
};

class CuMatrix {
 public:
  explicit CuMatrix(Backend& backend, Access access = Access::kReadWrite)
      : memory_(backend, access) {}

  [[nodiscard]] const CuSubMatrix& view() const { return view_; }

  // The values are undefined afterwards.
  CuSubMatrix Resize(int rows, int cols);

  CuSubMatrix Assign(const Matrix& values);

 private:
  GrowingBuffer memory_;
  CuSubMatrix view_;
};

class CuSparseMatrix {
 public:
  explicit CuSparseMatrix(Backend& backend)
      : row_starts_(backend, Access::kReadOnly), elements_(backend, Access::kReadOnly) {}

  [[nodiscard]] const CuSparseView& view() const { return view_; }

  CuSparseView Assign(const SparseMatrix& values);

 private:
  GrowingBuffer row_starts_;
  GrowingBuffer elements_;
  CuSparseView view_;
};

// It waits for the device.
Matrix Download(Backend& backend, const CuSubMatrix& matrix);

}  // namespace jebena
