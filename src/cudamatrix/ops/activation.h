// Activation functions, with y the result of the function.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena {

enum class Activation { kRelu, kSigmoid, kTanh, kSoftmax, kLogSoftmax };

constexpr bool SpansRow(Activation function) {
  return function == Activation::kSoftmax || function == Activation::kLogSoftmax;
}

}  // namespace jebena

namespace jebena::op {

// Softmax and log-softmax span a row; softmax is floored at 1e-20.
struct Activate {
  Activation function;
  CuSubMatrix out, in;

  [[nodiscard]] bool Fits() const { return SameShape(out, in); }
};

// out = the derivative at the function's input. The optional vector `repair`, r, adds r for the
// ReLU, r (1 - 2y) for the sigmoid and -r y for tanh.
struct ActivateBackward {
  Activation function;
  CuSubMatrix out, y, y_deriv, repair;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, y) && SameShape(out, y_deriv) &&
           (repair.empty() || (IsVectorFor(repair, out) && !SpansRow(function)));
  }
};

// out += the sum over rows of y, and slopes += that of the function's slope. Rows that the optional
// column `valid` marks with 0 are left out. Not for the two softmaxes.
struct AddActivationSums {
  Activation function;
  CuSubMatrix out, slopes, y, valid;

  [[nodiscard]] bool Fits() const {
    return !SpansRow(function) && IsVectorFor(out, y) && IsVectorFor(slopes, y) &&
           (valid.empty() || IsColumnFor(valid, y));
  }
};

// The vector for ActivateBackward. With a = slopes / count, averaged over blocks:
// out = scale * ([a <= lower] - [a > upper]), or 0 while count is 0. The scalar `repaired` grows by
// the number of a block's columns that are not 0.
struct SelfRepair {
  CuSubMatrix out, repaired, slopes, count;
  int block_dim = 0;
  float lower = 0;
  float upper = 0;
  float scale = 0;

  [[nodiscard]] bool Fits() const {
    return out.rows() == 1 && SameShape(out, slopes) && HasShape(repaired, 1, 1) &&
           HasShape(count, 1, 1) && Divides(block_dim, out.cols());
  }
};

using ActivationOperations = List<Activate, ActivateBackward, AddActivationSums, SelfRepair>;

}  // namespace jebena::op
