// Temporary matrices, from a stack that the back end keeps. They last as long as this object, and
// the same work gets the same memory each time, so it allocates nothing and can replay as a graph.
#pragma once

#include "cudamatrix/cu-matrix.h"

namespace jebena {

class Scratch {
 public:
  explicit Scratch(Backend& backend) : backend_(backend) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { backend_.scratch_in_use_ -= taken_; }

  [[nodiscard]] Backend& backend() const { return backend_; }

  // The values are undefined.
  CuSubMatrix Matrix(int rows, int cols, ElementType type = ElementType::kFloat32) {
    return Next().AsMatrix(rows, cols, type);
  }
  CuSubVector Vector(int size) { return {&Next().Reserve(sizeof(float) * size), 0, size}; }
  Buffer* Bytes(size_t count) { return &Next().Reserve(count); }
  // Without padding, for libraries that know no stride.
  CuSubMatrix Packed(int rows, int cols) {
    return {&Next().Reserve(sizeof(float) * rows * cols), 0, rows, cols, cols};
  }

  // Copies of the host's values.
  CuSubMatrix Put(const jebena::Matrix& values) {
    const CuSubMatrix view = Matrix(values.rows(), values.cols());
    backend_.Upload(view, values.values());
    return view;
  }
  CuSparseView Put(const SparseMatrix& values) {
    return {Put(values.row_starts()), Put(values.elements()), values.rows(), values.cols()};
  }
  Buffer* Put(const std::ranges::contiguous_range auto& values) { return Next().Assign(values); }

 private:
  GrowingBuffer& Next() {
    std::vector<GrowingBuffer>& stack = backend_.scratch_;
    if (backend_.scratch_in_use_ == stack.size()) stack.emplace_back(backend_);
    if (taken_ == 0) first_ = backend_.scratch_in_use_;
    JEBENA_CHECK(backend_.scratch_in_use_ == first_ + taken_);  // No other lies above it.
    ++taken_;
    return stack[backend_.scratch_in_use_++];
  }

  Backend& backend_;
  size_t first_ = 0;
  size_t taken_ = 0;
};

}  // namespace jebena
