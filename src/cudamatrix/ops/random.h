// Random fills and dropout. With u the uniform value number row * cols + col of the Philox stream
// `seed`, in (0, 1].
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena::op {

// out = u > threshold ? base + slope * u : 0.
struct RandomMask {
  CuSubMatrix out;
  uint64_t seed = 0;
  float threshold = 0;
  float base = 0;
  float slope = 0;

  [[nodiscard]] bool Fits() const { return out.IsPlain(); }
};

// Fused. out = u.
struct RandomUniform {
  CuSubMatrix out;
  uint64_t seed = 0;

  [[nodiscard]] bool Fits() const { return out.IsPlain(); }
  void Decompose(Backend& backend) const;
};

// Fused. Zeroes each element with probability `proportion`, and leaves the others unscaled. `memo`
// stands for the choice in the backward pass; what it holds is up to the back end.
struct Dropout {
  CuSubMatrix out, in, memo;
  float proportion = 0;
  uint64_t seed = 0;

  [[nodiscard]] bool Fits() const { return SameShape(out, in) && SameShape(out, memo); }
  void Decompose(Backend& backend) const;
};

// Fused. Zeroes the same places as the latest Dropout with this memo.
struct DropoutBackward {
  CuSubMatrix out, in, memo;
  float proportion = 0;

  [[nodiscard]] bool Fits() const { return SameShape(out, in) && SameShape(out, memo); }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
