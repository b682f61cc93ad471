// Random numbers from Philox4x32-10, in cuRAND's layout. Any value of a stream can be computed by
// itself, so the same seed gives the same numbers on every device and with any number of threads.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace jebena {

namespace philox {
inline constexpr uint32_t kMultiplier0 = 0xD2511F53;
inline constexpr uint32_t kMultiplier1 = 0xCD9E8D57;
inline constexpr uint32_t kKeyStep0 = 0x9E3779B9;
inline constexpr uint32_t kKeyStep1 = 0xBB67AE85;
inline constexpr int kRounds = 10;
}  // namespace philox

// Words 4 * block ... 4 * block + 3 of the stream `seed`.
constexpr std::array<uint32_t, 4> PhiloxBlock(uint64_t seed, uint64_t block) {
  std::array<uint32_t, 4> words = {static_cast<uint32_t>(block >> 16), 0,
                                   static_cast<uint32_t>(block & 0xFFFF), 0};
  auto key0 = static_cast<uint32_t>(seed);
  auto key1 = static_cast<uint32_t>(seed >> 32);
  for (int round = 0; round < philox::kRounds; ++round) {
    const uint64_t product0 = uint64_t{philox::kMultiplier0} * words[0];
    const uint64_t product1 = uint64_t{philox::kMultiplier1} * words[2];
    words = {
        static_cast<uint32_t>(product1 >> 32) ^ words[1] ^ key0, static_cast<uint32_t>(product1),
        static_cast<uint32_t>(product0 >> 32) ^ words[3] ^ key1, static_cast<uint32_t>(product0)};
    key0 += philox::kKeyStep0;
    key1 += philox::kKeyStep1;
  }
  return words;
}

// In (0, 1].
constexpr float ToUniform(uint32_t word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-33F; }

// The seed of an independent stream that belongs to `part`: a minibatch, a node, an utterance.
uint64_t DeriveSeed(uint64_t seed, uint64_t part);
uint64_t DeriveSeed(uint64_t seed, std::string_view part);

// Draws from one stream in order. The standard library's distributions are not used, because their
// results differ between implementations.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint32_t Word() {
    if (position_ % 4 == 0) block_ = PhiloxBlock(seed_, position_ / 4);
    return block_[position_++ % 4];
  }

  // In (0, 1].
  float Uniform() { return ToUniform(Word()); }

  bool Chance(double probability) { return Word() < probability * 0x1p32; }

  // From `low` to `high`, both included.
  int Integer(int low, int high) { return static_cast<int>(low + Below(int64_t{high} - low + 1)); }

  // From 0 to `limit` - 1.
  int64_t Below(int64_t limit);

  // With mean 0 and variance 1.
  float Gaussian();

  template <class T>
  void Shuffle(std::vector<T>& items) {
    for (auto size = static_cast<int64_t>(items.size()); size > 1; --size) {
      std::swap(items[size - 1], items[Below(size)]);
    }
  }

 private:
  uint64_t seed_;
  uint64_t position_ = 0;
  std::array<uint32_t, 4> block_{};
  std::optional<float> spare_gaussian_;
};

}  // namespace jebena
