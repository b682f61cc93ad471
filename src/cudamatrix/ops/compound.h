// Operations that are made of others. Every back end can do them by their Steps(); one whose vendor
// has a single call for the whole may use that instead.
#pragma once

#include <tuple>

#include "cudamatrix/ops/elementwise.h"
#include "cudamatrix/ops/gemm.h"

namespace jebena::op {

// out = left * right' + bias, in every row.
struct Affine {
  CuSubMatrix out, left, right, bias;

  [[nodiscard]] std::tuple<Broadcast, Gemm> Steps() const {
    return {{out, bias}, {out, left, right, Transpose::kRight, 1, WriteMode::kAccumulate}};
  }
};

// The values of the Philox stream `seed`, in (0, 1], row after row.
struct RandomUniform {
  CuSubMatrix out;
  uint64_t seed = 0;

  [[nodiscard]] std::tuple<RandomMask> Steps() const {
    return RandomMask{.out = out, .seed = seed, .slope = 1};
  }
};

// Zeroes each element with probability `proportion`, and leaves the others unscaled. `memo`, of the
// same shape, stands for the choice in the backward pass; what it holds is up to the back end.
struct Dropout {
  CuSubMatrix out, in, memo;
  float proportion = 0;
  uint64_t seed = 0;

  [[nodiscard]] std::tuple<RandomMask, MultiplyAdd> Steps() const {
    return {{memo, seed, proportion, 1}, {out, in, memo}};
  }
};

// Zeroes the same places as the latest Dropout with this memo.
struct DropoutBackward {
  CuSubMatrix out, in, memo;
  float proportion = 0;

  [[nodiscard]] std::tuple<MultiplyAdd> Steps() const { return MultiplyAdd{out, in, memo}; }
};

using Compound = std::variant<Affine, RandomUniform, Dropout, DropoutBackward>;

}  // namespace jebena::op
