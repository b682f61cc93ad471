// A view of floats in device memory: (buffer, offset, rows, columns, stride). It holds no address,
// because OpenCL has none. Like std::span, a const view does not make its elements const.
#pragma once

#include <cstddef>

#include "base/error.h"

namespace jebena {

// Memory on one device. Each back end derives its own kind.
class Buffer {
 public:
  virtual ~Buffer() = default;
};

class CuSubMatrix {
 public:
  CuSubMatrix() = default;
  CuSubMatrix(Buffer* buffer, size_t offset, int rows, int cols, int stride)
      : buffer_(buffer), offset_(offset), rows_(rows), cols_(cols), stride_(stride) {}

  [[nodiscard]] Buffer* buffer() const { return buffer_; }
  // In floats, like the stride.
  [[nodiscard]] size_t offset() const { return offset_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] bool empty() const { return rows_ == 0 || cols_ == 0; }

  [[nodiscard]] CuSubMatrix Rows(int first, int count) const {
    JEBENA_CHECK(first >= 0 && count >= 0 && first + count <= rows_);
    return {buffer_, offset_ + static_cast<size_t>(first) * stride_, count, cols_, stride_};
  }
  [[nodiscard]] CuSubMatrix Cols(int first, int count) const {
    JEBENA_CHECK(first >= 0 && count >= 0 && first + count <= cols_);
    return {buffer_, offset_ + first, rows_, count, stride_};
  }
  [[nodiscard]] CuSubMatrix Row(int row) const { return Rows(row, 1); }

  // A single row, seen as a column.
  [[nodiscard]] CuSubMatrix AsColumn() const {
    JEBENA_CHECK(rows_ == 1);
    return {buffer_, offset_, cols_, 1, 1};
  }

  bool operator==(const CuSubMatrix&) const = default;

 private:
  Buffer* buffer_ = nullptr;
  size_t offset_ = 0;
  int rows_ = 0;
  int cols_ = 0;
  int stride_ = 0;
};

// What a result does with the values that are already in its place. kOverwrite never reads them,
// so they may be NaN.
enum class WriteMode { kOverwrite, kAccumulate };

}  // namespace jebena
