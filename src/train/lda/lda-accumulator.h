// Sums labelled rows that are on a device into LdaStats.
//
// Nearly all the work is in the scatter, which the device sums in float. Two things make that safe.
// Rows are taken relative to the first one, so a mean far from zero does not swamp their spread.
// And the sum moves into host doubles every few thousand rows, so it never dwarfs its terms.
#pragma once

#include <cstdint>
#include <span>

#include "cudamatrix/cu-packed-matrix.h"
#include "cudamatrix/scratch.h"
#include "train/lda/lda-stats.h"

namespace jebena {

class LdaAccumulator {
 public:
  LdaAccumulator(Backend& backend, int classes, int dim);

  // Row i of `labels` has the weight of each class for row `rows[i]` of `values`.
  void Add(const SparseMatrix& labels, const CuSubMatrix& values, std::span<const int> rows);

  [[nodiscard]] LdaStats Finish() &&;

 private:
  // A copy of those rows, less the origin.
  CuSubMatrix Gather(Scratch& scratch, const CuSubMatrix& values, std::span<const int> rows);
  void AddToClasses(const SparseMatrix& labels, const Matrix& x);
  void AddToScatter(const SparseMatrix& labels, const CuSubMatrix& x);
  void MoveScatterToHost();

  Backend& backend_;
  // Until Finish(), all sums are of x - origin, and `within` is their plain second moment.
  LdaStats stats_;
  CuMatrix minus_origin_;
  CuSpMatrix scatter_;
  int64_t rows_on_device_ = 0;
};

}  // namespace jebena
