// Whole sequences in one matrix. Row frame * count + n belongs to sequence n.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

struct SequenceRows {
  [[nodiscard]] int Frames(const CuSubMatrix& matrix) const { return matrix.rows() / count; }

  // The rows of sequence n.
  [[nodiscard]] CuSubMatrix Of(const CuSubMatrix& matrix, int n) const {
    if (matrix.empty()) return {};
    return {matrix.buffer(), matrix.Row(n).offset(), Frames(matrix), matrix.cols(),
            matrix.stride() * count};
  }

  // The rows of those frames, of all sequences.
  [[nodiscard]] CuSubMatrix At(const CuSubMatrix& matrix, int first, int frames) const {
    return matrix.empty() ? matrix : matrix.Rows(first * count, frames * count);
  }

  [[nodiscard]] bool Fit(const CuSubMatrix& matrix) const {
    return matrix.IsPlain() && Divides(count, matrix.rows()) &&
           (valid.empty() || IsColumnFor(valid, matrix));
  }

  int count = 1;
  CuSubMatrix valid;  // An optional column that marks padded rows with 0. Those hold zeros.
};

}  // namespace jebena::op
