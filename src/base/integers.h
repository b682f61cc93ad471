#pragma once

#include <iterator>

namespace jebena {

// Rows, columns, frames and nodes are counted in int; this is a container's size in that type.
template <class Container>
constexpr int Size(const Container& container) {
  return static_cast<int>(std::size(container));
}

// Division and remainder that round toward minus infinity, as frame times need; `divisor` > 0.
constexpr int FloorDivide(int value, int divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int FloorModulo(int value, int divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

// For `value` >= 0 and `divisor` > 0.
template <class Integer>
constexpr Integer CeilDivide(Integer value, Integer divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
template <class Integer>
constexpr Integer RoundUp(Integer value, Integer multiple) {
  return CeilDivide(value, multiple) * multiple;
}

}  // namespace jebena
