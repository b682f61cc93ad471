#include "feat/dither.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/integers.h"
#include "base/random.h"

namespace jebena {
namespace {

// The value that a standard Gaussian stays below with the given probability, by Newton's method.
double GaussianQuantile(double probability) {
  constexpr int kSteps = 10;
  double x = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double density = std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi);
    x -= (std::erfc(-x / std::numbers::sqrt2) / 2 - probability) / density;
  }
  return x;
}

}  // namespace

Dither::Dither(float deviation) {
  const int count = Size(levels_);
  double variance = 0;
  for (int i = 0; i < count; ++i) {
    levels_[i] = static_cast<float>(GaussianQuantile((i + 0.5) / count));
    variance += static_cast<double>(levels_[i]) * levels_[i] / count;
  }
  for (float& level : levels_) level *= static_cast<float>(deviation / std::sqrt(variance));
}

void Dither::Add(uint64_t seed, int frame_index, std::span<float> frame) const {
  using Bytes = std::array<uint8_t, 16>;
  uint64_t block = frame_index * CeilDivide(frame.size(), sizeof(Bytes));
  for (size_t start = 0; start < frame.size(); start += sizeof(Bytes)) {
    const auto bytes = std::bit_cast<Bytes>(PhiloxBlock(seed, block++));
    const size_t count = std::min(sizeof(Bytes), frame.size() - start);
    for (size_t i = 0; i < count; ++i) frame[start + i] += levels_[bytes[i]];
  }
}

}  // namespace jebena
