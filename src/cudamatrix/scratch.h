// Temporary matrices, from a stack that the back end keeps. They last as long as this object, and
// the same work gets the same memory each time, so it allocates nothing and can replay as a graph.
#pragma once

#include "cudamatrix/cu-matrix.h"

namespace jebena {

class Scratch {
 public:
  explicit Scratch(Backend& backend) : backend_(backend), first_(backend.scratch_in_use_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { backend_.scratch_in_use_ = first_; }

  [[nodiscard]] Backend& backend() const { return backend_; }

  // The values are undefined.
  CuSubMatrix Matrix(int rows, int cols) {
    std::vector<GrowingBuffer>& stack = backend_.scratch_;
    if (backend_.scratch_in_use_ == stack.size()) stack.emplace_back(backend_);
    return stack[backend_.scratch_in_use_++].AsMatrix(rows, cols);
  }

 private:
  Backend& backend_;
  size_t first_;
};

}  // namespace jebena
