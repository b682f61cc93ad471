#include "cudamatrix/flat-buffer.h"

#include <array>

#include "base/integers.h"

namespace jebena {

FlatBuffer::FlatBuffer(Backend& backend, std::span<const std::vector<Shape>> segments)
    : memory_(backend) {
  constexpr size_t kChunk = 1024;
  std::vector<size_t> offsets;
  size_t size = 0;
  for (int segment = 0; segment < Size(segments); ++segment) {
    for (const auto& [rows, cols] : segments[segment]) {
      offsets.push_back(size);
      size += RoundUp(static_cast<size_t>(rows) * PaddedStride(cols), kMatrixAlignment);
    }
    size = RoundUp(size, kChunk);
    segment_of_chunk_.resize(size / kChunk, segment);
  }

  chunks_ = {&memory_.Reserve(sizeof(float) * size), 0, Size(segment_of_chunk_), kChunk, kChunk};
  backend.Run(op::Fill(chunks_));
  auto offset = offsets.begin();
  for (const std::vector<Shape>& shapes : segments) {
    std::vector<CuSubMatrix>& views = segments_.emplace_back();
    for (const auto& [rows, cols] : shapes) {
      views.emplace_back(memory_.get(), *offset++, rows, cols, PaddedStride(cols));
    }
  }
}

Matrix FlatBuffer::PerChunk(std::span<const float> values) const {
  Matrix column(chunks_.rows(), 1);
  for (int chunk = 0; chunk < column.rows(); ++chunk) {
    column(chunk, 0) = values[segment_of_chunk_[chunk]];
  }
  return column;
}

SparseMatrix FlatBuffer::SegmentsToChunks(std::span<const float> weights) const {
  SparseMatrix matrix(Size(segments_));
  for (const int segment : segment_of_chunk_) {
    matrix.AppendRow(std::array{SparseElement{segment, weights[segment]}});
  }
  return matrix;
}

}  // namespace jebena
