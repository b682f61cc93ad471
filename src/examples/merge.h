// Joins examples of equal structure into one minibatch, in which n tells them apart.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "examples/example.h"

namespace jebena {

enum class Lengths { kEqual, kMixed };

struct ExampleShape {
  // Bytes that are equal exactly if the names, their order, the indexes and the widths are. Masks
  // are no part of it, and with mixed lengths neither is t.
  std::string structure;
  // The most rows of any io. It selects the minibatch rule.
  int size = 0;
};

ExampleShape ShapeOf(std::span<const ExampleIo> ios, Lengths lengths = Lengths::kEqual);
inline ExampleShape ShapeOf(const Example& example, Lengths lengths) {
  return ShapeOf(example.ios, lengths);
}

// Takes the examples of one minibatch. It may reorder them, and move from them.
template <class T>
using GroupSink = std::function<void(std::span<T>)>;

// The ios are sorted by name, and hold the rows of one example after another. All examples must
// have one structure.
std::vector<ExampleIo> MergeIos(std::span<const std::span<const ExampleIo>> examples);
Example MergeExamples(std::span<const Example> examples);

}  // namespace jebena
