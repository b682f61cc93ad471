// Length bucketing, for examples of any type. It pools some minibatches' worth, and sorts them by
// length, so that little of each minibatch is padding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "base/log.h"
#include "examples/merge.h"
#include "examples/minibatch-rules.h"

namespace jebena {

template <class T>
class LengthBucketer {
 public:
  LengthBucketer(MinibatchRules rules, GroupSink<T> sink)
      : rules_(std::move(rules)), sink_(std::move(sink)) {}

  void Add(ExampleShape shape, T example) {
    constexpr int kMinibatchesPerPool = 32;
    Pool& pool = pools_[std::move(shape.structure)];
    pool.entries.push_back({shape.size, arrivals_++, std::move(example)});
    pool.minibatches += 1.0 / rules_.Largest(shape.size);
    if (pool.minibatches >= kMinibatchesPerPool) Flush(pool, Rest::kKeep);
  }

  // Flushes the rest, in the largest allowed groups. Returns how many examples fit in none.
  [[nodiscard]] int64_t Finish() {
    for (auto& [structure, pool] : pools_) Flush(pool, Rest::kUse);
    if (rows_ > 0) Log("Padding will be {:.1f}% of the rows.", 100 * (1 - rows_ / padded_rows_));
    return discarded_;
  }

 private:
  enum class Rest { kKeep, kUse };

  struct Entry {
    int size;
    int64_t arrival;
    T example;
  };
  struct Pool {
    std::vector<Entry> entries;
    double minibatches = 0;
  };

  void Flush(Pool& pool, Rest what) {
    std::ranges::stable_sort(pool.entries, std::greater(), &Entry::size);
    std::vector<std::span<Entry>> groups;
    std::span<Entry> rest = pool.entries;
    while (!rest.empty()) {
      const int longest = rest.front().size;
      const int count = rules_.LargestUpTo(longest, Size(rest));
      if (what == Rest::kKeep && count < rules_.Largest(longest)) break;
      if (count > 0) groups.push_back(rest.first(count));
      if (count == 0) ++discarded_;  // Only this one, since shorter ones may have another rule.
      rest = rest.subspan(std::max(count, 1));
    }
    // In the order in which one member arrived, so that shuffled input gives shuffled lengths.
    std::ranges::sort(groups, {}, [](auto group) { return group[group.size() / 2].arrival; });
    for (const std::span<Entry> group : groups) {
      std::vector<T> examples;
      for (Entry& entry : group) {
        examples.push_back(std::move(entry.example));
        rows_ += entry.size;
        padded_rows_ += group.front().size;
      }
      sink_(examples);
    }
    pool.entries.erase(pool.entries.begin(), pool.entries.end() - Size(rest));
    pool.minibatches = 0;
  }

  MinibatchRules rules_;
  GroupSink<T> sink_;
  std::map<std::string, Pool> pools_;
  int64_t arrivals_ = 0;
  int64_t discarded_ = 0;
  double rows_ = 0;
  double padded_rows_ = 0;  // If each example were as long as the longest in its minibatch.
};

}  // namespace jebena
