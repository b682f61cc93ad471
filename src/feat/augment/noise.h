// Sounds to mix into speech. Levels are root mean squares.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/random.h"

namespace jebena {

float Rms(std::span<const float> signal);

// Gaussian noise in a few colours. It is cut from tables at random places, since drawing every
// sample would take longer than its features do.
class SyntheticNoise {
 public:
  SyntheticNoise();

  void AddWhite(std::span<float> signal, float level, Random& random) const;
  // From white to brown.
  void AddAnyColor(std::span<float> signal, float level, Random& random) const;

 private:
  std::vector<std::vector<float>> tables_;  // The first is white.
};

// The user's recordings of noises, or of impulse responses. They stay on the disk.
class SoundBank {
 public:
  // Takes an scp file of StoredClips, or "" for none.
  SoundBank(const std::string& script, int sample_rate);

  [[nodiscard]] bool empty() const { return locations_.empty(); }

  // Adds a stretch of any one of them. A short one is repeated.
  void AddTo(std::span<float> signal, float level, Random& random) const;
  // The first samples of any one of them.
  [[nodiscard]] std::vector<float> Beginning(int max_samples, Random& random) const;

 private:
  int sample_rate_;
  std::vector<std::string> locations_;
};

}  // namespace jebena
