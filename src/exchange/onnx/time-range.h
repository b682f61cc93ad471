// Sets of times, for an input of any length. The exported model has one dynamic size, the
// *growth*: by how many frames its input is longer than the shortest that it takes.
#pragma once

#include <cstdint>

#include "nnet/network/descriptor.h"

namespace jebena::exporting {

// The times first, first + step, ... up to `last`, or up to `last` plus the growth.
struct TimeRange {
  static constexpr int64_t kInfinity = int64_t{1} << 60;

  static TimeRange Point(int64_t time) { return {time, time}; }
  static TimeRange Unbounded() { return {.first = -kInfinity, .last = kInfinity, .grows = true}; }

  [[nodiscard]] bool IsPoint() const { return first == last && !grows; }
  [[nodiscard]] bool HasStart() const { return first > -kInfinity; }
  [[nodiscard]] bool HasEnd() const { return last < kInfinity; }

  // Whatever the growth. These look at the ends only.
  [[nodiscard]] bool EndsWithin(const TimeRange& other) const {
    return last <= other.last && (!grows || other.grows);
  }
  [[nodiscard]] bool LiesWithin(const TimeRange& other) const {
    return first >= other.first && EndsWithin(other);
  }

  // Moves the two ends, if they exist.
  [[nodiscard]] TimeRange WithEndsShifted(int64_t of_first, int64_t of_last) const;
  [[nodiscard]] TimeRange Shifted(int64_t offset) const { return WithEndsShifted(offset, offset); }

  // These three may give more times than they must.
  [[nodiscard]] TimeRange RoundedDown(int modulus) const;
  [[nodiscard]] TimeRange Hull(const TimeRange& other) const;
  // The step of `bounds` does not count. The result may be empty.
  [[nodiscard]] TimeRange Intersection(const TimeRange& bounds) const;

  bool operator==(const TimeRange&) const = default;

  int64_t first = 0;
  int64_t last = 0;
  bool grows = false;
  int64_t step = 1;
};

// The times at which the operands of `descriptor` are read, for its values at `times`.
TimeRange OperandTimes(const Descriptor& descriptor, const TimeRange& times);

}  // namespace jebena::exporting
