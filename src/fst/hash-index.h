// Finds the numbers of keys that the caller keeps. A graph has millions, and an open-addressed
// table takes a quarter of the memory of std::unordered_map and a single cache miss.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace jebena {

// The finaliser of SplitMix64.
inline uint64_t Hash(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

inline uint64_t Hash(uint64_t seed, uint64_t value) { return Hash(Hash(seed + 1) + value); }

// `has_key(number)` says whether that number's key is the one with this hash.
class HashIndex {
 public:
  template <class HasKey>
  [[nodiscard]] std::optional<int> Find(uint64_t hash, const HasKey& has_key) const {
    const int number = slots_[PlaceOf(hash, has_key)].number;
    if (number == kFree) return std::nullopt;
    return number;
  }

  // The key's number, which becomes `next` if the key is new.
  template <class HasKey>
  int FindOrAdd(uint64_t hash, const HasKey& has_key, int next) {
    Slot& slot = slots_[PlaceOf(hash, has_key)];
    if (slot.number != kFree) return slot.number;
    slot = {static_cast<uint32_t>(hash), next};
    if (4 * ++size_ > 3 * slots_.size()) Grow();
    return next;
  }

 private:
  static constexpr int kFree = -1;

  struct Slot {
    uint32_t hash = 0;
    int number = kFree;
  };

  template <class HasKey>
  [[nodiscard]] size_t PlaceOf(uint64_t hash, const HasKey& has_key) const {
    for (size_t place = hash;; ++place) {
      const Slot& slot = slots_[place &= slots_.size() - 1];
      if (slot.number == kFree ||
          (slot.hash == static_cast<uint32_t>(hash) && has_key(slot.number)))
        return place;
    }
  }

  void Grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != kFree) slots_[PlaceOf(slot.hash, [](int) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t size_ = 0;
};

}  // namespace jebena
