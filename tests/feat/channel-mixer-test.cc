#include "feat/channel-mixer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/integers.h"
#include "feat/test-signals.h"

namespace jebena {
namespace {

using testing::FloatNear;
using testing::Pointwise;

constexpr int kRate = 16000;
constexpr int kSamples = 3 * kRate;

struct Utterance {
  double pitch;
  double start;
  double end;
  double level = 3000;
};

// Four syllables a second of a gliding pitch and its harmonics, and silence around them.
Vector Voice(const Utterance& utterance) {
  using std::numbers::pi;
  Vector signal(kSamples);
  for (int i = 0; i < kSamples; ++i) {
    const double t = static_cast<double>(i) / kRate;
    if (t < utterance.start || t >= utterance.end) continue;
    const double phase = 2 * pi * utterance.pitch * (t + 0.01 * std::sin(7 * t));
    const double envelope = utterance.level * std::pow(std::sin(4 * pi * t), 2);
    for (int k = 1; k <= 12; ++k) signal[i] += envelope * std::sin(k * phase) / k;
  }
  return signal;
}

Vector Hiss(double deviation, double offset = 0) {
  Random random(1);
  Vector signal(kSamples);
  for (float& sample : signal) sample = offset + deviation * random.Gaussian();
  return signal;
}

// a + scale * b, with b `delay` samples late.
Vector Sum(Vector a, const Vector& b, float scale = 1, int delay = 0) {
  for (int i = delay; i < kSamples; ++i) a[i] += scale * b[i - delay];
  return a;
}

Vector Mix(const std::vector<Vector>& channels) {
  Matrix samples(Size(channels), Size(channels.front()));
  for (int row = 0; row < samples.rows(); ++row) {
    std::ranges::copy(channels[row], samples.Row(row).begin());
  }
  return Values(MixChannels({kRate, samples}).samples);
}

class ChannelMixer : public testing::Test {
 protected:
  const Vector silence_ = Vector(kSamples);
  const Vector ann_ = Voice({.pitch = 210, .start = 0, .end = 2});
  const Vector bob_ = Voice({.pitch = 120, .start = 2, .end = 3});
};

TEST_F(ChannelMixer, ADeadChannelChangesNothing) {
  for (const Vector& dead : {silence_, Hiss(0, 9000), Hiss(1), Hiss(100, -9000)}) {
    EXPECT_EQ(Mix({dead, ann_}), ann_);
    EXPECT_EQ(Mix({ann_, dead}), ann_);
  }
}

TEST_F(ChannelMixer, ACopyChangesNothingEvenIfInvertedOrLate) {
  for (const float scale : {1.0F, -1.0F, 0.5F})
    EXPECT_EQ(Mix({ann_, Sum(silence_, ann_, scale)}), ann_);
  for (const int delay : {1, 16, 50, 160}) {
    EXPECT_EQ(Mix({Sum(Hiss(30), ann_, 0.9F, delay), ann_}), ann_) << delay;
  }
}

TEST_F(ChannelMixer, BothSidesOfACallKeepTheirLevel) {
  const Vector faint = Voice({.pitch = 120, .start = 2.5, .end = 2.75, .level = 20});
  const Vector at_once = Voice({.pitch = 120, .start = 0, .end = 2});
  for (const Vector& other : {bob_, faint, at_once}) {
    EXPECT_THAT(Mix({other, ann_}), Pointwise(FloatNear(1), Sum(ann_, other)));
  }
}

TEST_F(ChannelMixer, AnInvertedEchoHidesNoSpeakerAndCancelsNone) {
  EXPECT_THAT(Mix({ann_, Sum(bob_, ann_, -0.5F)}),
              Pointwise(FloatNear(1), Sum(Sum(ann_, ann_, 0.5F), bob_, -1)));
}

TEST_F(ChannelMixer, FindsTheCentreAmongSixChannels) {
  const Vector side = Sum(silence_, ann_, 0.3F, 100);
  EXPECT_EQ(Mix({side, side, ann_, silence_, Hiss(3), silence_}), ann_);
}

TEST_F(ChannelMixer, ASumIsScaledDownRatherThanClipped) {
  const Vector mix = Mix({Voice({.pitch = 210, .start = 0, .end = 3, .level = 18000}),
                          Voice({.pitch = 120, .start = 0, .end = 3, .level = 18000})});
  const auto [lowest, highest] = std::ranges::minmax(mix);
  EXPECT_NEAR(std::max(-lowest, highest), 32767, 0.01);
}

TEST_F(ChannelMixer, AClipShorterThanAFrameGivesItsStrongestChannel) {
  EXPECT_EQ(Mix({{500, 500, 500}, {1, -2, 3}}), Vector({1, -2, 3}));
}

}  // namespace
}  // namespace jebena
