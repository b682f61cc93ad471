#include "feat/dither.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace jebena {
namespace {

constexpr int kFrameLength = 203;

// Frame after frame.
std::vector<float> Noise(float deviation, uint64_t seed) {
  constexpr int kFrames = 1000;
  const Dither dither(deviation);
  std::vector<float> noise(kFrames * kFrameLength);
  for (int t = 0; t < kFrames; ++t) {
    dither.Add(seed, t, std::span(noise).subspan(t * kFrameLength, kFrameLength));
  }
  return noise;
}

double Moment(const std::vector<float>& x, int power) {
  double sum = 0;
  for (const float value : x) sum += std::pow(value, power);
  return sum / x.size();
}

double Covariance(const std::vector<float>& x, const std::vector<float>& y, size_t lag) {
  double sum = 0;
  for (size_t i = lag; i < x.size(); ++i) sum += x[i] * y[i - lag];
  return sum / x.size();
}

TEST(Dither, HasTheMomentsOfAGaussian) {
  const std::vector<float> noise = Noise(2, 1);
  EXPECT_NEAR(Moment(noise, 1), 0, 0.02);
  EXPECT_NEAR(Moment(noise, 2), 4, 0.05);
  EXPECT_NEAR(Moment(noise, 4) / 16, 3, 0.2);
}

TEST(Dither, IsWhiteWithinAndAcrossFrames) {
  const std::vector<float> noise = Noise(1, 1);
  for (int lag = 1; lag <= kFrameLength + 16; ++lag) {
    EXPECT_NEAR(Covariance(noise, noise, lag), 0, 0.01) << "lag " << lag;
  }
}

TEST(Dither, IsUnrelatedBetweenSeeds) {
  EXPECT_NEAR(Covariance(Noise(1, 1), Noise(1, 2), 0), 0, 0.01);
}

}  // namespace
}  // namespace jebena
