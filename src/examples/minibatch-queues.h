// Sorts a stream of examples, of any type, into groups of equal structure and an allowed size.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "examples/merge.h"
#include "examples/minibatch-rules.h"

namespace jebena {

template <class T>
class MinibatchQueues {
 public:
  MinibatchQueues(MinibatchRules rules, GroupSink<T> sink)
      : rules_(std::move(rules)), sink_(std::move(sink)) {}

  // Flushes the example's queue if that is now full.
  void Add(ExampleShape shape, T example) {
    const auto [place, is_new] = places_.try_emplace(std::move(shape.structure), queues_.size());
    if (is_new) queues_.push_back({shape.size});
    Queue& queue = queues_[place->second];
    queue.examples.push_back(std::move(example));
    if (Size(queue.examples) == rules_.Largest(queue.example_size)) {
      sink_(queue.examples);
      queue.examples.clear();
    }
  }

  // Flushes the rest, in the largest allowed groups. Returns how many examples fit in none.
  [[nodiscard]] int64_t Finish() {
    int64_t discarded = 0;
    for (Queue& queue : queues_) {
      std::span<T> rest = queue.examples;
      while (const int count = rules_.LargestUpTo(queue.example_size, Size(rest))) {
        sink_(rest.first(count));
        rest = rest.subspan(count);
      }
      discarded += Size(rest);
      queue.examples.clear();
    }
    return discarded;
  }

 private:
  struct Queue {
    int example_size;
    std::vector<T> examples;
  };

  MinibatchRules rules_;
  GroupSink<T> sink_;
  std::vector<Queue> queues_;  // In order of appearance, so that no hash decides the output.
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace jebena
