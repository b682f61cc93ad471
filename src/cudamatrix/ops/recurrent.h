// The cell of an LSTM, and the clipping of a recurrence's derivatives.
#pragma once

#include <algorithm>
#include <array>

#include "cudamatrix/ops/common.h"

namespace jebena::op {

// An LSTM of C cells. A row of `x` is five blocks of C, (a_i, a_f, a_c, a_o, c_prev), and perhaps
// three dropout masks (k_i, k_f, k_o), which are otherwise 1. The rows of `peepholes` are w_i,
// w_f and w_o. The result y is two blocks, (c, m):
//
//   i = sigmoid(a_i + w_i c_prev)   f = sigmoid(a_f + w_f c_prev)   o = sigmoid(a_o + w_o c)
//   c = k_f f c_prev + k_i i tanh(a_c)                              m = k_o o tanh(c)
struct LstmInput {
  static constexpr int kBlocks = 5;
  static constexpr int kPeepholes = 3;
  static constexpr int kDropoutMasks = 3;
  static constexpr int kFunctions = 5;  // In the order i, f, tanh(a_c), o, tanh(c).

  CuSubMatrix x, peepholes;

  [[nodiscard]] int cells() const { return peepholes.cols(); }
  [[nodiscard]] bool has_dropout() const { return x.cols() > kBlocks * cells(); }
  [[nodiscard]] bool Fits(const CuSubMatrix& y) const {
    return peepholes.rows() == kPeepholes && HasShape(y, x.rows(), 2 * cells()) &&
           x.cols() == kBlocks * cells() + (has_dropout() ? kDropoutMasks : 0);
  }
};

// The vector `slopes` has a block for each function, and `settings` is their five thresholds, then
// their five scales. Where slopes < threshold (count + 1), the derivative at the function's
// argument gets scale (1 - 2y) for a sigmoid, or -scale y for tanh.
struct LstmRepair {
  CuSubMatrix slopes, count, settings;

  [[nodiscard]] bool Fits(const LstmInput& in) const {
    return HasShape(slopes, 1, LstmInput::kFunctions * in.cells()) && HasShape(count, 1, 1) &&
           HasShape(settings, 1, 2 * LstmInput::kFunctions);
  }
};

// Fused.
struct Lstm {
  CuSubMatrix out;
  LstmInput in;

  [[nodiscard]] bool Fits() const { return in.Fits(out); }
  void Decompose(Backend& backend) const;
};

// Fused. The derivative of the dropout masks is 0.
struct LstmBackward {
  CuSubMatrix out;
  LstmInput in;
  CuSubMatrix y_deriv;
  LstmRepair repair;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in.x) && in.Fits(y_deriv) && repair.Fits(in);
  }
  void Decompose(Backend& backend) const;
};

// Fused. Row r of `out` becomes sums over the rows r, r + out.rows(), ..., without those that the
// optional column `valid` marks with 0. They come in blocks of C: the derivatives of the three
// peepholes, then of the five functions the values, the slopes, and the times that they were
// repaired.
struct LstmSums {
  static constexpr int kFirstValue = LstmInput::kPeepholes;
  static constexpr int kFirstSlope = kFirstValue + LstmInput::kFunctions;
  static constexpr int kFirstRepaired = kFirstSlope + LstmInput::kFunctions;
  static constexpr int kBlocks = kFirstRepaired + LstmInput::kFunctions;

  // For `out`: enough rows to keep a device busy.
  static int RowsFor(int in_rows) { return std::clamp(in_rows / 16, 1, 128); }

  CuSubMatrix out;
  LstmInput in;
  CuSubMatrix y_deriv;
  LstmRepair repair;
  CuSubMatrix valid;

  [[nodiscard]] bool Fits() const {
    return out.cols() == kBlocks * in.cells() && in.Fits(y_deriv) && repair.Fits(in) &&
           (valid.empty() || IsColumnFor(valid, y_deriv));
  }
  void Decompose(Backend& backend) const;
};

// Fused. Both from one evaluation of the cell. The vector `sums` grows by those of all rows.
struct LstmBackwardAndSums {
  CuSubMatrix out, sums;
  LstmInput in;
  CuSubMatrix y_deriv;
  LstmRepair repair;
  CuSubMatrix valid;

  [[nodiscard]] bool Fits() const {
    return LstmBackward{out, in, y_deriv, repair}.Fits() && sums.rows() == 1 &&
           LstmSums{sums, in, y_deriv, repair, valid}.Fits();
  }
  void Decompose(Backend& backend) const;
};

// Row r belongs to sequence n = r % sequences at t = first_t + r / sequences * t_step. It lies on a
// boundary if (t - n) mod interval < width.
struct Boundaries {
  [[nodiscard]] bool Contains(int row) const;

  int sequences = 1;
  int first_t = 0;
  int t_step = 0;
  int interval = 1;
  int width = 0;
};

// Fused. With d = scale * in, a row of `out` is d, clipped to the length `clip_above` if it is
// longer, or zeros if it lies on a boundary and is longer than `zero_above`. The optional scalars
// `counts` grow by the number of valid rows of each kind.
struct ClipRows {
  enum Kind { kClipped, kZeroed, kSeen, kOnBoundary, kKinds };

  CuSubMatrix out, in;
  CuSubMatrix kinds;  // Scratch for a flag per row and kind.
  CuSubMatrix valid;  // Optional.
  std::array<CuSubMatrix, kKinds> counts;
  float scale = 1;
  float clip_above = 0;
  float zero_above = 0;
  Boundaries boundaries;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, in) && HasShape(kinds, in.rows(), kKinds) &&
           (valid.empty() || IsColumnFor(valid, in)) && boundaries.sequences > 0 &&
           boundaries.interval > 0;
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
