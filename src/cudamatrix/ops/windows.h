// Reductions over a window of frames. Row r of the sparse `window` lists the rows that result r
// reads, each with its place in the window as its value; `readers` is its transpose. Rows that are
// not listed are never read.
#pragma once

#include "cudamatrix/ops/sparse.h"

namespace jebena::op {

inline bool Joins(const CuSparseView& window, const CuSubMatrix& out, const CuSubMatrix& in) {
  return window.rows == out.rows() && window.cols == in.rows();
}

// out = scale * the sum of the listed rows. The optional `squares` gets the sum of their squares,
// and the optional column `counts` their number.
struct SumWindow {
  static constexpr int kEveryPlace = -1;

  CuSubMatrix out, in;
  CuSparseView window;
  float scale = 1;
  CuSubMatrix squares, counts;
  int place = kEveryPlace;  // Or only the row at this place is summed.

  [[nodiscard]] bool Fits() const {
    return Joins(window, out, in) && out.cols() == in.cols() &&
           (squares.empty() || SameShape(squares, out)) &&
           (counts.empty() || IsColumnFor(counts, out));
  }
};

// How the listed rows, in their order, become one. A maximum goes to the earliest row that has it.
struct FramePooling {
  enum class Mode { kMax, kAverage, kSum, kPnorm, kFirst, kLast };
  Mode mode = Mode::kMax;
  float p = 2;
};

// `memo`, of the shape of `out`, is for the backward pass. A window that lists nothing gives zeros.
struct PoolFrames {
  CuSubMatrix out, memo, x;
  CuSparseView window;
  FramePooling pooling;

  [[nodiscard]] bool Fits() const {
    return Joins(window, out, x) && out.cols() == x.cols() && SameShape(memo, out);
  }
};

// out = the derivative of x, each row of which has at most one reader.
struct PoolFramesBackward {
  CuSubMatrix out, memo, x, y_deriv;
  CuSparseView readers;
  FramePooling pooling;

  [[nodiscard]] bool Fits() const {
    return Joins(readers, x, y_deriv) && SameShape(out, x) && SameShape(memo, y_deriv) &&
           memo.cols() == x.cols();
  }
};

}  // namespace jebena::op
