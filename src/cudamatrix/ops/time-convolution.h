// Convolution along the frames of whole sequences, beyond whose ends there are zeros. The columns
// fall into equal groups, and each group of the result reads only its own of the input:
//
//   y(t, j) = bias(j) + the sum over taps k and the group's columns i of
//             x(t + k - left, i) * weights(k * width + i, j)
//
// where `width` is that of an input group, and i counts from the group's first column.
#pragma once

#include <algorithm>

#include "cudamatrix/ops/sequences.h"

namespace jebena::op {

struct TimeTaps {
  // Calls `visit(tap, rows of y, rows of x)` for each tap that joins any.
  template <class Visit>
  void ForEach(const CuSubMatrix& y, const CuSubMatrix& x, const Visit& visit) const {
    const SequenceRows rows{sequences};
    for (int tap = 0; tap < count; ++tap) {
      const int shift = tap - left;
      const int frames = rows.Frames(y) - std::abs(shift);
      if (frames <= 0) continue;
      visit(tap, rows.At(y, std::max(-shift, 0), frames), rows.At(x, std::max(shift, 0), frames));
    }
  }

  // The weights of one tap, as a batch with a matrix per group.
  [[nodiscard]] CuSubMatrix WeightsOf(const CuSubMatrix& weights, int tap, int groups) const {
    const int width = weights.rows() / count;
    return weights.Rows(tap * width, width).ColumnBlocks(groups);
  }

  int count = 1;
  int left = 0;
  int sequences = 1;
};

// Fused.
struct GroupedConvolution {
  CuSubMatrix out, x, weights, bias;
  TimeTaps taps;
  int groups = 1;

  [[nodiscard]] bool Fits() const {
    return SequenceRows{taps.sequences}.Fit(x) && Divides(groups, x.cols()) &&
           Divides(groups, out.cols()) && HasShape(out, x.rows(), weights.cols()) &&
           weights.rows() == taps.count * (x.cols() / groups) && IsVectorFor(bias, out);
  }
  void Decompose(Backend& backend) const;
};

// Fused. Each column is a group. If it `is_backward`, it takes the derivative of y to that of x.
// The bias is optional.
struct DepthwiseConvolution {
  CuSubMatrix out, in, weights, bias;
  TimeTaps taps;
  bool is_backward = false;

  [[nodiscard]] bool Fits() const {
    return SequenceRows{taps.sequences}.Fit(in) && SameShape(out, in) &&
           HasShape(weights, taps.count, in.cols()) && (bias.empty() || IsVectorFor(bias, out));
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
