// Winograd's algorithm: several results of a short filter, with fewer multiplications than they
// have terms.
#pragma once

#include <array>
#include <initializer_list>

namespace jebena::cpu {

// With x the sources and w the taps: m[p] = (from_sources[p] . x) (from_taps[p] . w), and result r
// is to_results[r] . m.
struct Scheme {
  static constexpr int kMost = 6;
  using Coefficients = std::array<std::array<float, kMost>, kMost>;

  [[nodiscard]] constexpr int results() const { return products - taps + 1; }

  int taps;
  int products;  // And as many sources.
  Coefficients from_sources{};
  Coefficients from_taps{};
  Coefficients to_results{};
};

// One result, term by term.
constexpr Scheme PlainScheme(int taps) {
  Scheme scheme{taps, taps};
  for (int p = 0; p < taps; ++p) {
    scheme.from_sources[p][p] = scheme.from_taps[p][p] = scheme.to_results[0][p] = 1;
  }
  return scheme;
}

// Toom and Cook's construction: a product for each of these points, and one for infinity.
constexpr Scheme SchemeAt(std::initializer_list<float> points, int taps) {
  const int last = static_cast<int>(points.size());
  Scheme scheme{taps, last + 1};
  for (int p = 0; p <= last; ++p) {
    auto& polynomial = scheme.from_sources[p];  // Its roots are the other points.
    polynomial[0] = 1;
    const float point = p < last ? points.begin()[p] : 0;
    double value_at_point = 1;
    for (int other = 0; other < last; ++other) {
      if (other == p) continue;
      const float root = points.begin()[other];
      for (int i = last; i >= 0; --i) {
        polynomial[i] = (i > 0 ? polynomial[i - 1] : 0) - root * polynomial[i];
      }
      value_at_point *= point - root;
    }
    float power = 1;
    for (int i = 0; p < last && i <= last; ++i, power *= point) {
      if (i < taps) scheme.from_taps[p][i] = static_cast<float>(power / value_at_point);
      if (i < scheme.results()) scheme.to_results[i][p] = power;
    }
  }
  scheme.from_taps[last][taps - 1] = scheme.to_results[scheme.results() - 1][last] = 1;
  return scheme;
}

// The points lie near the unit circle, where they magnify rounding least, and have few bits, so
// that their powers are exact. More of them would cost accuracy, and with two taps the transforms
// of six products take all that they save.
inline constexpr std::array kSchemes = {
    PlainScheme(1),
    PlainScheme(2),
    PlainScheme(3),
    SchemeAt({0, 1}, 2),
    SchemeAt({0, 1, -1}, 2),
    SchemeAt({0, 1, -1}, 3),
    SchemeAt({0, 0.625, -0.625, 1.5, -1.5}, 3),
};

}  // namespace jebena::cpu
