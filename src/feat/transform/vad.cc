#include "feat/transform/vad.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/integers.h"

namespace jebena {

void VadOptions::Bind(Options& options) {
  options.Bind("vad-energy-threshold", energy_threshold, "Log energy that a loud frame exceeds");
  options.Bind("vad-energy-mean-scale", energy_mean_scale,
               "Scale on the mean log energy, which is added to the threshold");
  options.Bind("vad-frames-context", frames_context, "Frames on each side that have a vote");
  options.Bind("vad-proportion-threshold", proportion_threshold,
               "Fraction of those frames that must be loud");
}

void VadOptions::Validate() const {
  Require(std::isfinite(energy_threshold) && std::isfinite(energy_mean_scale),
          "--vad-energy-threshold and --vad-energy-mean-scale must be finite");
  Require(frames_context >= 0, "--vad-frames-context cannot be negative, found {}", frames_context);
  Require(proportion_threshold >= 0 && proportion_threshold <= 1,
          "--vad-proportion-threshold must be from 0 to 1, found {}", proportion_threshold);
}

Vector DetectVoice(const Matrix& features, const VadOptions& options) {
  const int frames = features.rows();
  double total = 0;
  for (int t = 0; t < frames; ++t) total += features(t, 0);
  const auto threshold =
      static_cast<float>(options.energy_threshold + options.energy_mean_scale * total / frames);

  std::vector<int> loud_before = {0};
  for (int t = 0; t < frames; ++t) {
    loud_before.push_back(loud_before.back() + (features(t, 0) > threshold ? 1 : 0));
  }

  Vector decisions(frames);
  for (int t = 0; t < frames; ++t) {
    const int begin = t - std::min(options.frames_context, t);
    const int end = t + 1 + std::min(options.frames_context, frames - 1 - t);
    // In float, like the option: in double, 3 of 5 would fall short of 0.6F.
    const float needed = options.proportion_threshold * static_cast<float>(end - begin);
    decisions[t] = static_cast<float>(loud_before[end] - loud_before[begin]) >= needed ? 1 : 0;
  }
  return decisions;
}

Matrix SelectVoicedFrames(const Matrix& features, std::span<const float> decisions) {
  if (Size(decisions) != features.rows()) {
    throw ItemError("there are {} voice decisions for {} frames", decisions.size(),
                    features.rows());
  }
  std::vector<float> values;
  values.reserve(features.values().size());
  int voiced = 0;
  for (int t = 0; t < features.rows(); ++t) {
    if (decisions[t] == 0) continue;
    const std::span<const float> frame = features.Row(t);
    values.insert(values.end(), frame.begin(), frame.end());
    ++voiced;
  }
  if (voiced == 0) throw ItemError("no frame is voiced");
  return {voiced, features.cols(), std::move(values)};
}

}  // namespace jebena
