#include "base/random.h"

#include <cmath>
#include <numbers>

#include "base/error.h"

namespace jebena {

uint64_t DeriveSeed(uint64_t seed, uint64_t part) {
  // The complement keeps these blocks apart from the ones that the stream `seed` itself gives.
  const std::array<uint32_t, 4> words = PhiloxBlock(~seed + (part >> 48), part);
  return uint64_t{words[1]} << 32 | words[0];
}

uint64_t DeriveSeed(uint64_t seed, std::string_view part) {
  for (const unsigned char byte : part) seed = DeriveSeed(seed, uint64_t{byte});
  return seed;
}

int64_t Random::Below(int64_t limit) {
  JEBENA_CHECK(limit > 0);
  const uint64_t high = Word();
  return static_cast<int64_t>((high << 32 | Word()) % static_cast<uint64_t>(limit));
}

// The Box-Muller transform, which gives two values at a time.
float Random::Gaussian() {
  if (spare_gaussian_) return *std::exchange(spare_gaussian_, std::nullopt);
  const float radius = std::sqrt(-2 * std::log(Uniform()));
  const float angle = 2 * std::numbers::pi_v<float> * Uniform();
  spare_gaussian_ = radius * std::sin(angle);
  return radius * std::cos(angle);
}

}  // namespace jebena
