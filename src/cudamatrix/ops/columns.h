// Operations that combine or rearrange the columns of each row.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena {

// A list of an operand's columns for each column j of a result: the elements of the vector
// `columns` from starts[j] up to starts[j + 1]. A float holds every index up to kMaxDim.
struct CuColumnLists {
  CuSubMatrix starts, columns;
};

enum class Pooling { kSum, kNorm, kMaximum };

}  // namespace jebena

namespace jebena::op {

inline constexpr float kLeastMaximum = -1e20F;

inline bool AreListsFor(const CuColumnLists& lists, const CuSubMatrix& out) {
  return HasShape(lists.starts, 1, out.cols() + 1) && lists.columns.rows() == 1;
}

// Each column of `out` is `scale` times the sum of its list of columns of `in`, or their Euclidean
// norm, or the maximum of them and kLeastMaximum. It does not work in place.
struct PoolColumns {
  Pooling pooling;
  CuSubMatrix out, in;
  CuColumnLists lists;
  float scale = 1;

  [[nodiscard]] bool Fits() const { return out.rows() == in.rows() && AreListsFor(lists, out); }
};

// The derivative of the norm, which is 0 where the norm is, or of the maximum, which goes to every
// column that equals it. `readers` lists, for each column of x, the columns of y that pooled it.
// That of the sum is a sum over these lists.
struct PoolColumnsBackward {
  Pooling pooling;
  CuSubMatrix out, x, y, y_deriv;
  CuColumnLists readers;

  [[nodiscard]] bool Fits() const {
    return pooling != Pooling::kSum && SameShape(out, x) && SameShape(y, y_deriv) &&
           x.rows() == y.rows() && AreListsFor(readers, out);
  }
};

}  // namespace jebena::op
