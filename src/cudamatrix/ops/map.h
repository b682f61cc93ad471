// The element-wise map and the reductions, over the functors of functors.inc. They compute in f32.
// Operands, and a map's result, may be bf16, which is rounded to the nearest, and in a tie to even.
#pragma once

#include "cudamatrix/ops/common.h"
#include "cudamatrix/ops/functor.h"

namespace jebena::op {

// out = functor(in...). Operands that are wider than a column and narrower than `out` must be of
// one width.
struct Map {
  Functor functor;
  CuSubMatrix out;
  Operands in;

  // That width, or else the result's.
  [[nodiscard]] int BlockWidth() const;
  [[nodiscard]] bool Fits() const;
};

// The column `out` gets each row's sum of functor(in...). The first operand has the whole shape,
// and the others are as wide or are columns.
struct RowSums {
  Functor functor;
  CuSubMatrix out;
  Operands in;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const;
};

// Likewise, the vector `out` gets each column's sum, without the rows that the optional column
// `valid` marks with 0. An optional second sum shares the pass over memory with one of kIdentity or
// kMultiply; each functor takes as many of the operands as it needs.
struct ColumnSums {
  Functor functor;
  CuSubMatrix out;
  Operands in;
  WriteMode mode = WriteMode::kOverwrite;
  CuSubMatrix valid;
  Functor second_functor = Functor::kIdentity;
  CuSubMatrix second_out;

  [[nodiscard]] bool Fits() const;
};

// One value per row: the column of its first maximum. A float holds every index up to kMaxDim.
struct RowArgmax {
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return IsColumnFor(out, in) && in.cols() > 0; }
};

// Fused. Rows that the column `valid` marks with 0 become zeros, even from NaN. A back end need not
// touch the others.
struct ZeroRows {
  CuSubMatrix out, valid;

  [[nodiscard]] bool Fits() const { return out.batch() == 1 && HasShape(valid, out.rows(), 1); }
  void Decompose(Backend& backend) const;
};

// The commonest maps and sums, by name.

inline Map Fill(const CuSubMatrix& out, const Operand& value = 0) {
  return {Functor::kIdentity, out, {value}};
}
// out += amount.
inline Map Increase(const CuSubMatrix& out, float amount) {
  return {Functor::kAdd, out, {out, amount}};
}
// out = scale * in.
inline Map Copy(const CuSubMatrix& out, const CuSubMatrix& in, float scale = 1) {
  JEBENA_CHECK(out.empty() || SameSize(out, in));
  return scale == 1 ? Fill(out, in) : Map{Functor::kMultiply, out, {in, scale}};
}
// out += scale * in.
inline Map Add(const CuSubMatrix& out, const CuSubMatrix& in, float scale = 1) {
  JEBENA_CHECK(out.empty() || SameSize(out, in));
  return {Functor::kMultiplyAdd, out, {in, scale, out}};
}
// out = in * factors + offsets, which are optional.
inline Map MultiplyAdd(const CuSubMatrix& out, const CuSubMatrix& in, const CuSubMatrix& factors,
                       const CuSubMatrix& offsets = {}) {
  return offsets.empty() ? Map{Functor::kMultiply, out, {in, factors}}
                         : Map{Functor::kMultiplyAdd, out, {in, factors, offsets}};
}
inline RowSums RowDots(const CuSubMatrix& out, const CuSubMatrix& left, const CuSubMatrix& right,
                       WriteMode mode = WriteMode::kOverwrite) {
  return left == right ? RowSums{Functor::kSquare, out, {left}, mode}
                       : RowSums{Functor::kMultiply, out, {left, right}, mode};
}
inline ColumnSums AddColumnSums(const CuSubMatrix& out, const CuSubMatrix& in,
                                Functor functor = Functor::kIdentity) {
  return {functor, out, {in}, WriteMode::kAccumulate};
}

}  // namespace jebena::op
