#include "exchange/onnx/time-range.h"

#include <algorithm>
#include <numeric>

#include "base/integers.h"

namespace jebena::exporting {

TimeRange TimeRange::WithEndsShifted(int64_t of_first, int64_t of_last) const {
  return {HasStart() ? first + of_first : first, HasEnd() ? last + of_last : last, grows, step};
}

TimeRange TimeRange::RoundedDown(int modulus) const {
  if (step % modulus == 0 && first % modulus == 0) return *this;
  const auto round = [modulus](int64_t time) {
    return time - (time % modulus + modulus) % modulus;
  };
  return {round(first), grows ? last : round(last), grows, modulus};
}

TimeRange TimeRange::Hull(const TimeRange& other) const {
  const int64_t steps = std::gcd(IsPoint() ? 0 : step, other.IsPoint() ? 0 : other.step);
  return {std::min(first, other.first), std::max(last, other.last), grows || other.grows,
          std::max<int64_t>(std::gcd(steps, first - other.first), 1)};
}

TimeRange TimeRange::Intersection(const TimeRange& bounds) const {
  const TimeRange& ending = EndsWithin(bounds) ? *this : bounds;
  return {first + RoundUp(std::max<int64_t>(bounds.first - first, 0), step), ending.last,
          ending.grows, step};
}

TimeRange OperandTimes(const Descriptor& descriptor, const TimeRange& times) {
  switch (descriptor.kind) {
    case Descriptor::Kind::kOffset:
      return times.Shifted(descriptor.number);
    case Descriptor::Kind::kRound:
      return times.RoundedDown(descriptor.number);
    case Descriptor::Kind::kReplaceT:
      return TimeRange::Point(descriptor.number);
    default:
      return times;
  }
}

}  // namespace jebena::exporting
