// Operations over a window of frames: statistics, pooling and attention. Row r of the sparse
// `window` lists the rows that result r reads, each with its place in the window as its value;
// `readers` is its transpose. Rows that are not listed are never read.
#pragma once

#include "cudamatrix/ops/gemm.h"

namespace jebena::op {

inline bool Joins(const CuSparseView& window, const CuSubMatrix& out, const CuSubMatrix& in) {
  return window.rows == out.rows() && window.cols == in.rows();
}

// out = scale * the sum of the listed rows. The optional `squares` gets the sum of their squares,
// and the optional column `counts` their number.
struct SumWindow {
  CuSubMatrix out, in;
  CuSparseView window;
  float scale = 1;
  CuSubMatrix squares, counts;

  [[nodiscard]] bool Fits() const {
    return Joins(window, out, in) && out.cols() == in.cols() &&
           (squares.empty() || SameShape(squares, out)) &&
           (counts.empty() || IsColumnFor(counts, out));
  }
};

// A row of sums is (N, sums), and its moments are (log N, `log_counts` times, then sums / N). With
// deviations the second half of those, m2, becomes sqrt(max(m2 - m1^2, variance_floor)).
struct MomentsShape {
  [[nodiscard]] bool Fits(const CuSubMatrix& sums, const CuSubMatrix& moments) const {
    return HasShape(moments, sums.rows(), sums.cols() - 1 + log_counts) &&
           (!with_deviations || sums.cols() % 2 == 1);
  }

  int log_counts = 0;
  bool with_deviations = false;
  float variance_floor = 0;
};

struct Moments {
  CuSubMatrix out, sums;
  MomentsShape shape;

  [[nodiscard]] bool Fits() const { return shape.Fits(sums, out); }
};

// out = the derivative of the sums, as if there were no floor. N has none, and log N passes none
// on.
struct MomentsBackward {
  CuSubMatrix out, sums, y, y_deriv;
  MomentsShape shape;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, sums) && SameShape(y, y_deriv) && shape.Fits(sums, y);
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

// Heads lie side by side. A head's input is (key, value, query, a term per place), and its output
// the weighted sum of the window's values, followed by the weights if `with_weights`:
//
//   weights = softmax over places j of key_scale * query . key_j + term_j.
//
// The query and the terms are those of the row at `own_place`. A place without a row counts as
// zeros. A result whose window lists nothing is zero, and so are its weights.
struct AttentionShape {
  [[nodiscard]] int query_col() const { return key_dim + value_dim; }
  [[nodiscard]] int terms_col() const { return query_col() + key_dim; }
  [[nodiscard]] int head_in() const { return terms_col() + places; }
  [[nodiscard]] int head_out() const { return value_dim + (with_weights ? places : 0); }
  [[nodiscard]] bool Fits(const CuSubMatrix& x, const CuSubMatrix& y,
                          const CuSubMatrix& weights) const {
    return x.cols() == heads * head_in() && y.cols() == heads * head_out() &&
           HasShape(weights, y.rows(), heads * places);
  }

  int heads = 1;
  int key_dim = 0;
  int value_dim = 0;
  int places = 0;
  int own_place = 0;
  float key_scale = 1;
  bool with_weights = true;
};

// Also writes `weights`, and `entropies`, which has one column per head.
struct Attend {
  CuSubMatrix out, weights, entropies, x;
  CuSparseView window;
  AttentionShape shape;

  [[nodiscard]] bool Fits() const {
    return Joins(window, out, x) && shape.Fits(x, out, weights) &&
           HasShape(entropies, out.rows(), shape.heads);
  }
};

// out = the derivative of x. `scratch` has the shape of `weights`.
struct AttendBackward {
  CuSubMatrix out, scratch, weights, x, y_deriv;
  CuSparseView window, readers;
  AttentionShape shape;

  [[nodiscard]] bool Fits() const {
    return Joins(window, y_deriv, x) && Joins(readers, x, y_deriv) && SameShape(out, x) &&
           shape.Fits(x, y_deriv, weights) && SameShape(scratch, weights);
  }
};

using WindowOperations = List<SumWindow, Moments, MomentsBackward, PoolFrames, PoolFramesBackward,
                              Attend, AttendBackward>;

}  // namespace jebena::op
