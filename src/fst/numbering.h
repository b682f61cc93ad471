// Numbers keys from 0, in the order in which they are first met. A graph is built by numbering the
// key of its start, and then expanding state after state until none is left.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/integers.h"

namespace jebena {

template <class Key, class Map = std::map<Key, int>>
class Numbering {
 public:
  int Number(const Key& key) {
    const auto [found, is_new] = numbers_.try_emplace(key, size());
    if (is_new) keys_.push_back(key);
    return found->second;
  }

  // A copy, since numbering another key moves the rest.
  [[nodiscard]] Key KeyOf(int number) const { return keys_[number]; }
  [[nodiscard]] int size() const { return Size(keys_); }

 private:
  Map numbers_;
  std::vector<Key> keys_;
};

struct PairHash {
  size_t operator()(const std::pair<int, int>& pair) const noexcept {
    constexpr uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
    return pair.first + pair.second * kOddMultiplier;
  }
};

template <class Value>
using PairMap = std::unordered_map<std::pair<int, int>, Value, PairHash>;
using PairNumbering = Numbering<std::pair<int, int>, PairMap<int>>;

}  // namespace jebena
