#include "feat/audio/full-scale.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace jebena {
namespace {

// Resampling and lossy codecs overshoot a little, and a recorder of floats may do so by more.
constexpr float kOvershoot = 2;
constexpr float kHeadroom = 16;
// A lower peak could as well be that of 8 bits.
constexpr float kMin16BitPeak = 256;

bool AllWithin(std::span<const float> samples, float limit) {
  int outside = 0;  // Without an early exit the loop is vectorised.
  for (const float sample : samples) outside |= static_cast<int>(!(std::abs(sample) <= limit));
  return outside == 0;
}

// The factor for samples of which some are out of range.
float InferScale(std::span<const float> samples, AudioFlaws& flaws) {
  float peak = 0;
  size_t outside = 0;
  for (const float sample : samples) {
    Require(std::isfinite(sample), "the audio has a sample that is NaN or infinite");
    peak = std::max(peak, std::abs(sample));
    if (std::abs(sample) > kOvershoot) ++outside;
  }
  if (peak <= kHeadroom) {
    flaws.ReportWarning("the samples reach {:.3g} times full scale, so 16-bit audio would clip",
                        peak);
    return kFullScale;
  }
  const bool is_glitch = outside < samples.size() / 50;
  Require(!is_glitch && peak >= kMin16BitPeak && peak <= kOvershoot * kFullScale,
          "the audio has samples far out of range: they reach {:g}, and full scale is 1", peak);
  flaws.ReportWarning(
      "the samples are floats that reach {:g}, so full scale is taken as 32768 and not 1", peak);
  return 1;
}

}  // namespace

void FullScale::ScaleTo16Bits(std::span<float> samples, AudioFlaws& flaws) {
  if (scale_ == 0 && AllWithin(samples, 0)) return;
  if (scale_ == 1 && AllWithin(samples, kOvershoot * kFullScale)) return;
  const float scale = AllWithin(samples, kOvershoot) ? kFullScale : InferScale(samples, flaws);
  Require(scale_ == 0 || scale == scale_, "the audio has samples far out of range");
  scale_ = scale;
  for (float& sample : samples) sample *= scale;
}

}  // namespace jebena
