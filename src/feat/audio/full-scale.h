// Brings decoded samples, whose full scale should be 1, to that of 16 bits. Floats can hold
// anything, and a common slip is to store 16-bit values in them unscaled.
#pragma once

#include <span>

#include "feat/audio/flaws.h"

namespace jebena {

inline constexpr float kFullScale = 32768;

class FullScale {
 public:
  // For the parts of one recording in turn. Throws if a sample is not finite, or if the scale is
  // neither of the two.
  void ScaleTo16Bits(std::span<float> samples, AudioFlaws& flaws);

 private:
  float scale_ = 0;  // Until there is a sample that is not 0.
};

}  // namespace jebena
