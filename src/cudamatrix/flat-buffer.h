// Many tensors in one buffer, grouped into segments. The buffer is also a matrix whose rows are
// chunks, and each chunk lies in one segment. So one map or reduction covers all tensors, and a
// value per segment is a column with a value per chunk. The gaps between tensors hold zeros.
#pragma once

#include <span>
#include <vector>

#include "cudamatrix/cu-matrix.h"

namespace jebena {

class FlatBuffer {
 public:
  struct Shape {
    int rows;
    int cols;
  };

  // It starts as zeros.
  FlatBuffer(Backend& backend, std::span<const std::vector<Shape>> segments);

  [[nodiscard]] const std::vector<CuSubMatrix>& Segment(int segment) const {
    return segments_[segment];
  }
  [[nodiscard]] const CuSubMatrix& chunks() const { return chunks_; }

  // The column that gives each chunk the value of its segment.
  [[nodiscard]] Matrix PerChunk(std::span<const float> values) const;
  // The matrix that does so for a column on the device, times each segment's weight. Its transpose
  // sums the chunks of each segment.
  [[nodiscard]] SparseMatrix SegmentsToChunks(std::span<const float> weights) const;

 private:
  GrowingBuffer memory_;
  CuSubMatrix chunks_;
  std::vector<std::vector<CuSubMatrix>> segments_;
  std::vector<int> segment_of_chunk_;
};

}  // namespace jebena
