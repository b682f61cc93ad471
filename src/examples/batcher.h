// Sorts a stream of examples, of any type, into the groups that become minibatches.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "examples/merge.h"

namespace jebena {

// It may reorder the examples, and move from them.
template <class T>
using GroupSink = std::function<void(std::span<T>)>;

template <class T>
class Batcher {
 public:
  virtual ~Batcher() = default;

  virtual void Add(ExampleShape shape, T example) = 0;

  // Flushes what is left, in the largest allowed groups. Returns how many examples fit in none.
  [[nodiscard]] virtual int64_t Finish() = 0;
};

}  // namespace jebena
