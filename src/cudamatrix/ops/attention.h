// Self-attention over a window of frames, which is listed as in windows.h.
#pragma once

#include "cudamatrix/ops/windows.h"

namespace jebena::op {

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

// Fused. Also writes `weights`, and `entropies`, which has one column per head.
struct Attend {
  CuSubMatrix out, weights, entropies, x;
  CuSparseView window;
  AttentionShape shape;

  [[nodiscard]] bool Fits() const {
    return Joins(window, out, x) && shape.Fits(x, out, weights) &&
           HasShape(entropies, out.rows(), shape.heads);
  }
  void Decompose(Backend& backend) const;
};

// Fused. out = the derivative of x. `scratch` has the shape of `weights`.
struct AttendBackward {
  CuSubMatrix out, scratch, weights, x, y_deriv;
  CuSparseView window, readers;
  AttentionShape shape;

  [[nodiscard]] bool Fits() const {
    return Joins(window, y_deriv, x) && Joins(readers, x, y_deriv) && SameShape(out, x) &&
           shape.Fits(x, y_deriv, weights) && SameShape(scratch, weights);
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
