// Seeded inputs for the tests of this folder.
#pragma once

#include <cmath>
#include <vector>

#include "base/random.h"
#include "matrix/matrix.h"

namespace jebena {

// Two tones, an offset, and enough noise that no band is empty.
inline std::vector<float> NoisyTones(int samples) {
  Random random(samples);
  std::vector<float> signal(samples);
  for (int i = 0; i < samples; ++i) {
    signal[i] = static_cast<float>(std::round(3000 * std::sin(0.11 * i) + 1000 * std::sin(1.3 * i) +
                                              500 * random.Gaussian() + 200));
  }
  return signal;
}

// Column d has mean 10 * d and deviation d + 1.
inline Matrix RandomFeatures(int frames, int dim) {
  Random random(frames);
  Matrix features(frames, dim);
  for (int t = 0; t < frames; ++t) {
    for (int d = 0; d < dim; ++d) features(t, d) = random.Gaussian() * (d + 1.0F) + 10.0F * d;
  }
  return features;
}

inline std::vector<float> Values(const Matrix& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

}  // namespace jebena
