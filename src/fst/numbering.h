// Numbers keys from 0, in the order in which they are first met. A graph is built by numbering the
// key of its start, and then expanding state after state until none is left.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "fst/hash-index.h"

namespace jebena {

template <class Key>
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
  std::map<Key, int> numbers_;
  std::vector<Key> keys_;
};

struct PairHash {
  size_t operator()(const std::pair<int, int>& pair) const noexcept {
    return Hash(uint64_t{static_cast<uint32_t>(pair.first)} << 32 |
                static_cast<uint32_t>(pair.second));
  }
};

template <class Value>
using PairMap = std::unordered_map<std::pair<int, int>, Value, PairHash>;

class PairNumbering {
 public:
  using Key = std::pair<int, int>;

  int Number(const Key& key) {
    const int number = index_.FindOrAdd(
        PairHash()(key), [&](int i) { return keys_[i] == key; }, size());
    if (number == size()) keys_.push_back(key);
    return number;
  }

  [[nodiscard]] std::optional<int> Find(const Key& key) const {
    return index_.Find(PairHash()(key), [&](int i) { return keys_[i] == key; });
  }

  [[nodiscard]] Key KeyOf(int number) const { return keys_[number]; }
  [[nodiscard]] int size() const { return Size(keys_); }

 private:
  HashIndex index_;
  std::vector<Key> keys_;
};

}  // namespace jebena
