#include "feat/resampler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/integers.h"
#include "feat/test-signals.h"

namespace jebena {
namespace {

using std::numbers::pi;

double DirectSum(const Vector& signal, double from, double to, int j) {
  const double cutoff = 0.495 * std::min(from, to);
  double sum = 0;
  for (int i = 0; i < Size(signal); ++i) {
    const double t = i / from - j / to;
    if (std::abs(t) >= 3 / cutoff) continue;
    const double sinc = t == 0 ? 2 * cutoff : std::sin(2 * pi * cutoff * t) / (pi * t);
    sum += signal[i] * sinc * (1 + std::cos(pi * cutoff * t / 3)) / 2;
  }
  return sum / from;
}

using Rates = testing::TestWithParam<std::pair<int, int>>;

TEST_P(Rates, EverySampleIsTheDirectSum) {
  const auto [from, to] = GetParam();
  for (const int length : {1, 7, 4001}) {
    const Vector signal = NoisyTones(length);
    const Vector output = Resampler(from, to).Apply(signal);
    ASSERT_EQ(output.size(), std::ceil(static_cast<double>(length) * to / from));
    for (int j = 0; j < Size(output); ++j) {
      ASSERT_NEAR(output[j], DirectSum(signal, from, to, j), 2e-3) << j << " of " << length;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Resampler, Rates,
                         testing::Values(std::pair(16000, 8000), std::pair(8000, 16000),
                                         std::pair(44100, 16000), std::pair(8000, 11025),
                                         std::pair(48001, 8000), std::pair(14400, 16000)));

TEST(Resampler, RefusesARateThatWouldTakeGigabytes) {
  EXPECT_THROW(Resampler(2'000'000'011, 16000), ItemError);
  EXPECT_THROW(Resampler(1, 16000), ItemError);
}

}  // namespace
}  // namespace jebena
