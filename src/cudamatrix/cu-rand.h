#pragma once

#include <cstdint>

#include "cudamatrix/backend.h"

namespace jebena {

// Fills matrices from the start of one Philox stream: with the numbers of Random(seed), row after
// row, on every device.
class CuRand {
 public:
  CuRand(Backend& backend, uint64_t seed) : backend_(backend), seed_(seed) {}

  // In (0, 1]. On CUDA this is cuRAND's work, which a graph cannot replay.
  void Uniform(const CuSubMatrix& out) const { backend_.Run(op::RandomUniform{out, seed_}); }

  // In (low, low + width]. Like masks, it takes one kernel, which a CUDA graph can replay.
  void Between(const CuSubMatrix& out, float low, float width) const {
    backend_.Run(op::RandomMask{.out = out, .seed = seed_, .base = low, .slope = width});
  }

  // 0 with probability `zero_proportion`, and else `value`.
  void Mask(const CuSubMatrix& out, float zero_proportion, float value) const {
    backend_.Run(op::RandomMask{out, seed_, zero_proportion, value});
  }

 private:
  Backend& backend_;
  uint64_t seed_;
};

}  // namespace jebena
