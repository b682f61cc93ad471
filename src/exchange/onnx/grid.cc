#include "exchange/onnx/grid.h"

#include <algorithm>
#include <numeric>

#include "base/integers.h"

namespace jebena::exporting {

Grid Grid::Moved(int64_t of_first, int64_t of_last) const {
  return {HasStart() ? first + of_first : first, HasEnd() ? last + of_last : last, grows, step};
}

Grid Grid::RoundedDown(int modulus) const {
  if (step % modulus == 0 && first % modulus == 0) return *this;
  const auto round = [modulus](int64_t time) {
    return time - (time % modulus + modulus) % modulus;
  };
  return {round(first), grows ? last : round(last), grows, modulus};
}

Grid Grid::Spanning(const Grid& other) const {
  const int64_t steps = std::gcd(IsPoint() ? 0 : step, other.IsPoint() ? 0 : other.step);
  return {std::min(first, other.first), std::max(last, other.last), grows || other.grows,
          std::max<int64_t>(std::gcd(steps, first - other.first), 1)};
}

Grid Grid::Within(const Grid& bounds) const {
  const Grid& ending = EndsWithin(bounds) ? *this : bounds;
  return {first + RoundUp(std::max<int64_t>(bounds.first - first, 0), step), ending.last,
          ending.grows, step};
}

Grid OperandTimes(const Descriptor& descriptor, const Grid& times) {
  switch (descriptor.kind) {
    case Descriptor::Kind::kOffset:
      return times.Shifted(descriptor.number);
    case Descriptor::Kind::kRound:
      return times.RoundedDown(descriptor.number);
    case Descriptor::Kind::kReplaceT:
      return Grid::Point(descriptor.number);
    default:
      return times;
  }
}

}  // namespace jebena::exporting
