#pragma once

#include <cmath>
#include <cstdint>

namespace jebena {

// IEEE 754's binary16, for which C++20 has no type.
struct Half {
  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15 ? -size : size;
  }

  uint16_t bits;
};

}  // namespace jebena
