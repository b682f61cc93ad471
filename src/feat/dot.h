#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace jebena {

// Dot() is fastest on lengths that are a multiple of this, so filters are padded with zeros.
inline constexpr int kDotBlock = 8;

// The sum of weights[i] * values[i]; `values` may be longer. A compiler may not reorder a sum of
// floats, so the partial sums are spelled out. Their order is the same on every processor.
inline float Dot(std::span<const float> weights, std::span<const float> values) {
  using Lanes = float __attribute__((vector_size(kDotBlock / 2 * sizeof(float))));
  const auto load = [](const float& first) {
    Lanes lanes;
    std::memcpy(&lanes, &first, sizeof lanes);
    return lanes;
  };
  Lanes low = {};
  Lanes high = {};
  size_t i = 0;
  for (; i + kDotBlock <= weights.size(); i += kDotBlock) {
    low += load(weights[i]) * load(values[i]);
    high += load(weights[i + kDotBlock / 2]) * load(values[i + kDotBlock / 2]);
  }
  low += high;
  float sum = (low[0] + low[2]) + (low[1] + low[3]);
  for (; i < weights.size(); ++i) sum += weights[i] * values[i];
  return sum;
}

}  // namespace jebena
