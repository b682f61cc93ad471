// A view of device memory: (buffer, element type, offset, rows, columns, stride), and optionally a
// batch of such matrices at a fixed stride. It holds no address, because OpenCL has none. Like
// std::span, a const view does not make its elements const.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/error.h"

namespace jebena {

// Memory on one device. Each back end derives its own kind.
class Buffer {
 public:
  virtual ~Buffer() = default;
};

enum class ElementType : uint8_t { kFloat32, kBfloat16 };

constexpr size_t SizeOf(ElementType type) { return type == ElementType::kFloat32 ? 4 : 2; }

class CuSubMatrix {
 public:
  CuSubMatrix() = default;
  CuSubMatrix(Buffer* buffer, size_t offset, int rows, int cols, int stride,
              ElementType type = ElementType::kFloat32)
      : buffer_(buffer), offset_(offset), rows_(rows), cols_(cols), stride_(stride), type_(type) {}

  [[nodiscard]] Buffer* buffer() const { return buffer_; }
  [[nodiscard]] ElementType type() const { return type_; }
  // In elements, like the strides.
  [[nodiscard]] size_t offset() const { return offset_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] int batch() const { return batch_; }
  [[nodiscard]] int batch_stride() const { return batch_stride_; }
  [[nodiscard]] bool empty() const { return rows_ == 0 || cols_ == 0; }
  [[nodiscard]] bool IsBfloat16() const { return type_ == ElementType::kBfloat16; }
  // One matrix of f32, which is what an operation takes unless it says otherwise.
  [[nodiscard]] bool IsPlain() const { return type_ == ElementType::kFloat32 && batch_ == 1; }

  [[nodiscard]] CuSubMatrix Rows(int first, int count) const {
    JEBENA_CHECK(first >= 0 && count >= 0 && first + count <= rows_);
    return Part(static_cast<size_t>(first) * stride_, count, cols_, stride_);
  }
  [[nodiscard]] CuSubMatrix Cols(int first, int count) const {
    JEBENA_CHECK(first >= 0 && count >= 0 && first + count <= cols_);
    return Part(first, rows_, count, stride_);
  }
  [[nodiscard]] CuSubMatrix Row(int row) const { return Rows(row, 1); }
  // As a column.
  [[nodiscard]] CuSubMatrix Diagonal() const {
    JEBENA_CHECK(rows_ == cols_);
    return Part(0, rows_, 1, stride_ + 1);
  }

  // Of a single row.
  [[nodiscard]] CuSubMatrix Reshaped(int rows, int cols) const {
    JEBENA_CHECK(rows_ == 1 && int64_t{rows} * cols == cols_);
    return Part(0, rows, cols, cols);
  }
  [[nodiscard]] CuSubMatrix AsColumn() const { return Reshaped(cols_, 1); }

  // A batch of which this is the first.
  [[nodiscard]] CuSubMatrix Batched(int count, int stride) const {
    CuSubMatrix batch = *this;
    batch.batch_ = count;
    batch.batch_stride_ = stride;
    return batch;
  }
  // The batch of its `count` equal blocks of columns.
  [[nodiscard]] CuSubMatrix ColumnBlocks(int count) const {
    JEBENA_CHECK(batch_ == 1 && count > 0 && cols_ % count == 0);
    return Cols(0, cols_ / count).Batched(count, cols_ / count);
  }
  [[nodiscard]] CuSubMatrix Item(int i) const {
    JEBENA_CHECK(i >= 0 && i < batch_);
    return Part(static_cast<size_t>(i) * batch_stride_, rows_, cols_, stride_).Batched(1, 0);
  }

  bool operator==(const CuSubMatrix&) const = default;

 private:
  [[nodiscard]] CuSubMatrix Part(size_t skipped, int rows, int cols, int stride) const {
    return CuSubMatrix(buffer_, offset_ + skipped, rows, cols, stride, type_)
        .Batched(batch_, batch_stride_);
  }

  Buffer* buffer_ = nullptr;
  size_t offset_ = 0;
  int rows_ = 0;
  int cols_ = 0;
  int stride_ = 0;
  int batch_ = 1;
  int batch_stride_ = 0;
  ElementType type_ = ElementType::kFloat32;
};

inline size_t Area(const CuSubMatrix& matrix) { return size_t{1} * matrix.rows() * matrix.cols(); }
inline int64_t BytesOf(const CuSubMatrix& matrix) {
  return static_cast<int64_t>(Area(matrix) * SizeOf(matrix.type())) * matrix.batch();
}

// Whether both are rows of one matrix.
inline bool ShareRows(const CuSubMatrix& a, const CuSubMatrix& b) {
  return a.buffer() == b.buffer() && a.type() == b.type() && a.stride() == b.stride() &&
         a.cols() == b.cols() && a.offset() % a.stride() == b.offset() % b.stride();
}

// What a result does with the values that are already in its place. kOverwrite never reads them,
// so they may be NaN.
enum class WriteMode { kOverwrite, kAccumulate };

}  // namespace jebena
