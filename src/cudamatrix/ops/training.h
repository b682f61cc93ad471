// The small decisions of a training step. They are taken on the device, so that the host need not
// wait for it. A scalar is a 1 x 1 matrix.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

// out = scale * factor * in, with a scalar factor. If that is 0, `in` counts as 0 even if it is
// NaN.
struct ScaleBy {
  CuSubMatrix out, in, factor;
  float scale = 1;
  WriteMode mode = WriteMode::kOverwrite;

  [[nodiscard]] bool Fits() const { return SameShape(out, in) && HasShape(factor, 1, 1); }
};

// Part i of a step has the length |scale * rates[i]| * sqrt(squares[i]). out[i] becomes the share
// of it that is left when it is cut to limit_scale * limits[i], and then the whole step to
// limit_scale * limit; a limit of 0 is none. times_clipped[i] counts the cuts. Both vectors end
// with one more value: `times_clipped` with the count for the whole, and `out` with 1. A step that
// is not finite makes all of `out` 0.
struct MaxChange {
  CuSubMatrix out, times_clipped, squares, rates, limits;
  float scale = 1;
  float limit = 0;
  float limit_scale = 1;

  [[nodiscard]] bool Fits() const {
    return out.rows() == 1 && SameShape(times_clipped, out) &&
           HasShape(squares, 1, out.cols() - 1) && SameShape(rates, squares) &&
           SameShape(limits, squares);
  }
};

// With `squares` the vector (a, b) and r = max(b, 0) + the sum of weights * moments, element by
// element: multiplies the scalar `out` by sqrt(a / r), if r is positive.
struct RestoreNorm {
  CuSubMatrix out, squares, moments, weights;

  [[nodiscard]] bool Fits() const {
    return HasShape(out, 1, 1) && HasShape(squares, 1, 2) && SameShape(moments, weights);
  }
};

// For the semi-orthogonal constraint with a floating scale, and P = `gram`: out = (q, speed / q).
// The squared scale q = tr(P P') / tr(P) makes the step orthogonal to the weights. The speed is 1,
// or 1/2 or 1/4 if the spread, q over P's mean eigenvalue, exceeds 1.02 or 1.1. If tr(P) is below
// 1e-15, both values are 0.
struct SemiOrthogonalScale {
  CuSubMatrix out, gram;

  [[nodiscard]] bool Fits() const { return HasShape(out, 1, 2) && gram.rows() == gram.cols(); }
};

using TrainingOperations = List<ScaleBy, MaxChange, RestoreNorm, SemiOrthogonalScale>;

}  // namespace jebena::op
