#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "feat/augment/augmenter.h"
#include "feat/augment/convolve.h"
#include "feat/augment/stored-clip.h"
#include "feat/wave.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

using testing::AllOf;
using testing::FloatNear;
using testing::Ge;
using testing::Le;
using testing::Pointwise;

constexpr int kRate = 16000;

Vector Noise(int samples, uint64_t seed) {
  Random random(seed);
  Vector noise(samples);
  for (float& sample : noise) sample = random.Gaussian();
  return noise;
}

Vector Tone(double hertz, int samples = kRate / 4) {
  Vector tone(samples);
  for (int i = 0; i < samples; ++i) {
    tone[i] = static_cast<float>(1000 * std::sin(2 * std::numbers::pi * hertz * i / kRate));
  }
  return tone;
}

float Decibels(float ratio) { return 20 * std::log10(ratio); }

// Returns an scp file of that one sound.
std::string Store(const ScratchFolder& folder, const Vector& samples) {
  WriteObject(folder.Path("sound.wav"), Wave{kRate, Matrix(1, Size(samples), samples)},
              Encoding::kBinary);
  return folder.Write("sound.scp", "sound " + folder.Path("sound.wav"));
}

Vector Augmented(const Augmenter& augmenter, const Vector& clip, uint64_t seed) {
  return augmenter.Apply(clip, augmenter.DrawTiming(Size(clip), 0, seed), seed);
}

AugmentOptions Nothing() {
  return {.speed_jitter = 0,
          .volume_range = 0,
          .silence_probability = 0,
          .hiss_probability = 0,
          .filter_probability = 0};
}

TEST(Lanes, LogsAreThoseOfTheLibrary) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    Lanes x;
    x.Map([&](float) {
      return std::exp(std::pow(4.4F * random.Uniform(), 3.0F) * (trial % 2 == 0 ? 1.0F : -1.0F));
    });
    Lanes logs = x;
    TakeLogs({&logs, 1}, 1e-7F);
    for (int lane = 0; lane < kLanes; ++lane) {
      const double expected = std::log(std::max<double>(x.values[lane], 1e-7F));
      ASSERT_NEAR(logs.values[lane], expected, 3e-7 * std::abs(expected));
    }
  }
  Lanes faulty(Lanes::Floats{std::numeric_limits<float>::infinity(), std::nanf("")});
  TakeLogs({&faulty, 1}, 1e-7F);
  EXPECT_FALSE(std::isfinite(faulty.values[0]) || std::isfinite(faulty.values[1]));
}

TEST(Augment, ConvolutionIsItsDefinition) {
  Random random(2);
  for (int trial = 0; trial < 30; ++trial) {
    const Vector signal = Noise(random.Integer(1, trial < 15 ? 40 : 9000), trial);
    const Vector filter = Noise(random.Integer(1, 200), trial + 100);
    const int delay = random.Integer(0, Size(filter) - 1);
    Vector expected(signal.size());
    for (int i = 0; i < Size(signal); ++i) {
      for (int k = std::max(0, i + delay + 1 - Size(signal)); k < Size(filter) && k <= i + delay;
           ++k) {
        expected[i] += filter[k] * signal[i + delay - k];
      }
    }
    ASSERT_THAT(Convolve(signal, filter, delay), Pointwise(FloatNear(1e-4F), expected));
  }
}

TEST(Augment, AStoredClipGivesAnyPartOfItself) {
  const ScratchFolder folder;
  Store(folder, {0, 1, 2, 3, 4, 5});
  const std::string file = folder.Path("sound.wav");
  EXPECT_EQ(StoredClip(file + "[2:4]", kRate).Read(1, 2), Vector({3, 4}));
  EXPECT_EQ(StoredClip(file + "[2:99]", kRate).size(), 4);
  EXPECT_THROW(StoredClip(file + "[6:7]", kRate), Error);
  EXPECT_THROW(StoredClip(file, 8000), Error);
  WriteObject(file, Wave{kRate, Matrix(2, 5)}, Encoding::kBinary);
  EXPECT_THROW(StoredClip(file, kRate), Error);
}

TEST(Augment, TheSeedDecidesAllAndTheLengthIsKnownBeforehand) {
  const Augmenter augmenter({.speeds = "0.9", .silence_probability = 0.5}, kRate);
  Vector previous;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Vector clip = Tone(500, 1000 + 37 * static_cast<int>(seed / 2));
    const ClipTiming timing = augmenter.DrawTiming(Size(clip), 0, seed);
    EXPECT_THAT(timing.speed_percent, AllOf(Ge(87), Le(93)));
    const Vector found = Augmented(augmenter, clip, seed);
    EXPECT_EQ(Size(found), timing.Total());
    EXPECT_EQ(found, Augmented(augmenter, clip, seed));
    EXPECT_NE(found, std::exchange(previous, found));
  }
}

TEST(Augment, SwitchedOffItLeavesOnlyTheListedSpeed) {
  EXPECT_EQ(Augmented(Augmenter({.enabled = false}, kRate), Tone(500), 1), Tone(500));
  Vector fast = Augmented(Augmenter({.speeds = "1.25", .enabled = false}, kRate), Tone(400), 1);
  const Vector expected = Tone(500, kRate / 5);
  ASSERT_EQ(fast.size(), expected.size());
  for (int i = 20; i < Size(fast) - 20; ++i) ASSERT_NEAR(fast[i], expected[i], 5);
}

TEST(Augment, SilenceLiesAroundTheClipAndIsFaint) {
  AugmentOptions options = Nothing();
  options.silence_probability = 1;
  const Augmenter augmenter(options, kRate);
  const Vector clip = Tone(500);
  int digital = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const ClipTiming timing = augmenter.DrawTiming(Size(clip), 0, seed);
    const Vector found = Augmented(augmenter, clip, seed);
    EXPECT_EQ(Vector(found.begin() + timing.lead, found.end() - timing.tail), clip);
    const float level = Rms(std::span(found).first(timing.lead));
    EXPECT_LT(level, Rms(clip) / 2);
    digital += level == 0 ? 1 : 0;
  }
  EXPECT_THAT(digital, AllOf(Ge(2), Le(16)));
}

TEST(Augment, AMicrophoneKeepsTheMiddleOfTheBandAndSometimesCutsItsEnds) {
  AugmentOptions options = Nothing();
  options.filter_probability = 1;
  const Augmenter augmenter(options, kRate);
  const auto gain = [&](double hertz, uint64_t seed) {
    return Decibels(Rms(Augmented(augmenter, Tone(hertz), seed)) / Rms(Tone(hertz)));
  };
  int low_cuts = 0;
  int high_cuts = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    EXPECT_NEAR(gain(1500, seed), 0, 12);
    low_cuts += gain(40, seed) < -15 ? 1 : 0;
    high_cuts += gain(7500, seed) < -25 ? 1 : 0;
  }
  EXPECT_THAT(low_cuts, AllOf(Ge(5), Le(28)));
  EXPECT_THAT(high_cuts, AllOf(Ge(5), Le(28)));
}

TEST(Augment, TheUsersNoiseIsMixedIntoAboutHalfOfTheClips) {
  const ScratchFolder folder;
  AugmentOptions options = Nothing();
  options.noise = Store(folder, Vector(100, 7));
  const Augmenter augmenter(options, kRate);
  const Vector clip = Tone(500);
  int noisy = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Vector found = Augmented(augmenter, clip, seed);
    if (found == clip) continue;
    ++noisy;
    EXPECT_THAT(Decibels(Rms(clip) / found.front()), AllOf(Ge(5), Le(25)));
    EXPECT_NEAR(found.back() - clip.back(), found.front(), 1e-3);
  }
  EXPECT_THAT(noisy, AllOf(Ge(12), Le(28)));
}

TEST(Augment, ARoomAddsItsEchoAndDelaysNothing) {
  const ScratchFolder folder;
  Vector response(2000);
  response[700] = 4000;
  response[1700] = 3000;
  AugmentOptions options = Nothing();
  options.reverb = Store(folder, response);
  const Augmenter augmenter(options, kRate);
  Vector click(3000);
  click[10] = 100;
  Vector echoed(3000);
  echoed[10] = 80;
  echoed[1010] = 60;
  int changed = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Vector found = Augmented(augmenter, click, seed);
    if (found == click) continue;
    ++changed;
    EXPECT_THAT(found, Pointwise(FloatNear(1e-3F), echoed));
  }
  EXPECT_GT(changed, 0);
}

}  // namespace
}  // namespace jebena
