// Arithmetic on device matrices, written as formulas. Each step queues one primitive, and puts its
// result in scratch. That suits small matrices and decompositions; a hot loop over large ones
// deserves a functor of its own.
#pragma once

#include "cudamatrix/scratch.h"

namespace jebena {

class Eager {
 public:
  Eager(Scratch& scratch, const CuSubMatrix& view) : scratch_(&scratch), view_(view) {}
  static Eager Filled(Scratch& scratch, int rows, int cols, float value);

  [[nodiscard]] const CuSubMatrix& view() const { return view_; }
  operator Operand() const { return view_; }  // NOLINT(google-explicit-constructor)
  [[nodiscard]] Eager Cols(int first, int count) const {
    return {*scratch_, view_.Cols(first, count)};
  }

  // This matrix is the functor's first operand. A map has the shape of the largest.
  [[nodiscard]] Eager Map(Functor functor, const Operands& others = {}) const;
  [[nodiscard]] Eager RowSums(Functor functor = Functor::kIdentity,
                              const Operands& others = {}) const;
  [[nodiscard]] Eager ColumnSums(Functor functor = Functor::kIdentity) const;
  // Of a vector.
  [[nodiscard]] Eager SumBlocks(int block_dim) const;

  Eager operator+(const Operand& y) const { return Map(Functor::kAdd, {y}); }
  Eager operator-(const Operand& y) const { return Map(Functor::kSubtract, {y}); }
  Eager operator*(const Operand& y) const { return Map(Functor::kMultiply, {y}); }
  Eager operator/(const Operand& y) const { return Map(Functor::kDivide, {y}); }

  // Both broadcast, and do nothing if `out` is empty.
  void CopyTo(const CuSubMatrix& out) const { scratch_->backend().Run(op::Fill(out, view_)); }
  void AddTo(const CuSubMatrix& out) const {
    scratch_->backend().Run(op::Map{Functor::kAdd, out, {out, view_}});
  }

 private:
  [[nodiscard]] Operands Before(const Operands& others) const;
  template <class Operation>
  [[nodiscard]] Eager ResultOf(const Operation& operation) const {
    scratch_->backend().Run(operation);
    return {*scratch_, operation.out};
  }

  Scratch* scratch_;
  CuSubMatrix view_;
};

}  // namespace jebena
