// Makes a clip sound as if it had been recorded another time. A sound meets the effects in this
// order:
//
//   speed -> silence around it -> room -> noise -> microphone -> volume
//
// All is drawn from the caller's seed, and the length is known without the samples.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/options.h"
#include "feat/augment/noise.h"
#include "feat/resampler.h"

namespace jebena {

struct AugmentOptions {
  void Bind(Options& options);

  std::string speeds = "1";
  bool enabled = true;
  float speed_jitter = 0.03F;
  float volume_range = 10;
  float silence_probability = 0.2F;
  float max_silence = 1;
  float hiss_probability = 0.2F;
  float filter_probability = 0.3F;
  std::string noise;   // An scp file, or nothing.
  std::string reverb;  // Likewise.
};

// What becomes of a clip's length, in samples.
struct ClipTiming {
  [[nodiscard]] int Stretched() const {
    return static_cast<int>(CeilDivide<int64_t>(int64_t{100} * samples, speed_percent));
  }
  [[nodiscard]] int Total() const { return lead + Stretched() + tail; }

  int samples = 0;
  int speed_percent = 100;
  int lead = 0;
  int tail = 0;
};

class Augmenter {
 public:
  // Throws if the options make no sense.
  Augmenter(const AugmentOptions& options, int sample_rate);

  [[nodiscard]] int num_speeds() const { return Size(speeds_); }

  // Near the speed of that number in the list.
  [[nodiscard]] ClipTiming DrawTiming(int samples, int speed, uint64_t seed) const;

  // The timing may also be one that was drawn, and then brought nearer to normal speed.
  [[nodiscard]] std::vector<float> Apply(std::vector<float> clip, const ClipTiming& timing,
                                         uint64_t seed) const;

  // In place of the features' own, which draws noise for every frame apart.
  void Dither(std::span<float> signal, float level, uint64_t seed) const;

 private:
  void Reverberate(std::vector<float>& signal, Random& random) const;
  void AddHiss(std::span<float> signal, const ClipTiming& timing, float level,
               Random& random) const;

  AugmentOptions options_;
  int sample_rate_;
  std::vector<float> speeds_;
  std::map<int, Resampler> resamplers_;  // By percent.
  SyntheticNoise hiss_;
  SoundBank noises_;
  SoundBank rooms_;
};

}  // namespace jebena
