// A SIMD vector of eight floats. A lane holds one frame, or one block of a signal. Lanes never mix,
// so a result is the same in any lane and on any processor.
//
// These are the compiler's vectors and not Highway's, whose library takes as long to load as all
// the rest of a feature program.
#pragma once

#include <array>
#include <span>

#include "base/also-for-avx2.h"
#include "base/integers.h"

namespace jebena {

inline constexpr int kLanes = 8;

struct alignas(kLanes * sizeof(float)) Lanes {
  using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));

  Lanes() = default;
  explicit Lanes(const Floats& floats) : values(floats) {}
  // Not trivial, so that code with and without AVX2 agrees on how to pass one.
  Lanes(const Lanes& other) : Lanes(other.values) {}
  Lanes& operator=(const Lanes& other) {  // NOLINT(modernize-use-equals-default)
    values = other.values;
    return *this;
  }

  Lanes operator+(const Lanes& other) const { return Lanes(values + other.values); }
  Lanes operator-(const Lanes& other) const { return Lanes(values - other.values); }
  Lanes operator*(const Lanes& other) const { return Lanes(values * other.values); }
  Lanes operator*(float factor) const { return Lanes(values * factor); }
  Lanes operator/(float divisor) const { return Lanes(values / divisor); }

  // Replaces each value x by function(x).
  template <class Function>
  void Map(const Function& function) {
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = function(values[lane]);
  }

  Floats values = {};
};

// The sum of term(i) for i below `count`. Four partial sums are quicker than one, and round less.
template <class Term>
Lanes SumOver(int count, const Term& term) {
  std::array<Lanes, 4> sums;
  int i = 0;
  for (; i + Size(sums) <= count; i += Size(sums)) {
    for (int k = 0; k < Size(sums); ++k) sums[k] = sums[k] + term(i + k);
  }
  for (; i < count; ++i) sums[0] = sums[0] + term(i);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// `values` may be longer than `weights`.
inline Lanes WeightedSum(std::span<const float> weights, std::span<const Lanes> values) {
  return SumOver(Size(weights), [&](int i) { return values[i] * weights[i]; });
}

// Replaces each x by log(max(x, floor)), for a floor that is a positive normal number.
void TakeLogs(std::span<Lanes> values, float floor);

// Lane k of columns[i] becomes rows[k * stride + i].
void RowsToLanes(std::span<const float> rows, size_t stride, std::span<Lanes> columns);

// The reverse, into kLanes rows that follow each other without a gap.
void LanesToRows(std::span<const Lanes> columns, std::span<float> rows);

}  // namespace jebena
