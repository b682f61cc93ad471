// Sets of times, for an input of any length. The exported graph learns one number when it runs: the
// *growth*, by how many frames its input is longer than the shortest that it takes.
#pragma once

#include <cstdint>

#include "nnet/network/descriptor.h"

namespace jebena::exporting {

// The times first, first + step, ... up to `last`, or up to `last` plus the growth.
struct Grid {
  static constexpr int64_t kFar = int64_t{1} << 60;

  static Grid Point(int64_t time) { return {time, time}; }
  static Grid Everywhere() { return {.first = -kFar, .last = kFar, .grows = true}; }

  [[nodiscard]] bool IsPoint() const { return first == last && !grows; }
  [[nodiscard]] bool HasStart() const { return first > -kFar; }
  [[nodiscard]] bool HasEnd() const { return last < kFar; }

  // Whatever the growth. These look at the ends only.
  [[nodiscard]] bool EndsWithin(const Grid& other) const {
    return last <= other.last && (!grows || other.grows);
  }
  [[nodiscard]] bool LiesWithin(const Grid& other) const {
    return first >= other.first && EndsWithin(other);
  }

  // Moves the two ends, if they exist.
  [[nodiscard]] Grid Moved(int64_t of_first, int64_t of_last) const;
  [[nodiscard]] Grid Shifted(int64_t offset) const { return Moved(offset, offset); }

  // These three may give more times than they must.
  [[nodiscard]] Grid RoundedDown(int modulus) const;
  [[nodiscard]] Grid Spanning(const Grid& other) const;
  // The step of `bounds` does not count. The result may be empty.
  [[nodiscard]] Grid Within(const Grid& bounds) const;

  bool operator==(const Grid&) const = default;

  int64_t first = 0;
  int64_t last = 0;
  bool grows = false;
  int64_t step = 1;
};

// The times at which the operands of `descriptor` are read, for its values at `times`.
Grid OperandTimes(const Descriptor& descriptor, const Grid& times);

}  // namespace jebena::exporting
