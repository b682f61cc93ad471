#include <gmock/gmock.h>

#include <cmath>

#include "base/random.h"
#include "feat/augment/scrambler.h"
#include "feat/feature-stream.h"
#include "feat/resampler.h"
#include "feat/transform/online-cmvn.h"

namespace jebena {
namespace {

Vector Noise(Random& random, int size) {
  Vector samples(size);
  for (float& sample : samples) sample = 1000 * random.Gaussian();
  return samples;
}

// In pieces of random sizes, of which some are empty.
template <class Stream, class Values>
Vector Streamed(Stream& stream, std::span<const float> samples, Random& random,
                const Values& values_of) {
  Vector all;
  const auto append = [&](const auto& part) {
    std::ranges::copy(values_of(part), std::back_inserter(all));
  };
  while (!samples.empty()) {
    const int size = std::min(Size(samples), std::max(random.Integer(-50, 700), 0));
    append(stream.Append(samples.first(size)));
    samples = samples.subspan(size);
  }
  append(stream.Finish());
  return all;
}

TEST(Streams, ResampleAsTheWholeSignal) {
  Random random(0);
  for (const int rate : {8000, 11025, 44100, 48000}) {
    for (const int size : {1, 300, 5000}) {
      const Resampler resampler(rate, 16000);
      const Vector samples = Noise(random, size);
      ResamplerStream stream(resampler);
      EXPECT_EQ(Streamed(stream, samples, random, std::identity()), resampler.Apply(samples));
    }
  }
}

TEST(Streams, GiveTheFeaturesOfTheWholeSignal) {
  Random random(0);
  for (const bool snips : {true, false}) {
    FeatureOptions options = FeatureOptions::Mfcc();
    options.dither = 0;
    options.frame.snip_edges = snips;
    FeatureStream stream(options);
    for (const int size : {1, 90, 399, 400, 1039, 1040, 5000}) {
      const Vector samples = Noise(random, size);
      const Matrix whole = FeatureExtractor(options).Compute(samples, 0);
      stream.Restart(0);
      EXPECT_THAT(
          Streamed(stream, samples, random, [](const Matrix& part) { return part.values(); }),
          testing::ElementsAreArray(whole.values()));
    }
  }
}

TEST(OnlineCmvn, InVoskAQuietFrameGoesOnFromTheStatisticsBeforeIt) {
  const DoubleMatrix global(2, 2, {10, 1, 100, 0});
  OnlineCmvn cmvn(OnlineCmvnOptions::AsInVosk(), global);
  const Matrix normalised = cmvn.Apply(Matrix(3, 1, {40, 60, 45}));
  EXPECT_FLOAT_EQ(normalised(0, 0), 40 - 10);
  EXPECT_FLOAT_EQ(normalised(1, 0), 60 - (40 + 60 + 200 * 10) / 202.0F);
  EXPECT_FLOAT_EQ(normalised(2, 0), 45 - (40 + 60 + 400 * 10) / 402.0F);
}

TEST(Scrambler, GivesAnyFeaturesTheMeanAndTheSpreadOfTheStatistics) {
  Random random(0);
  const DoubleMatrix wanted(2, 3, {50, -5, 1, 50 * 50 + 9, 25 + 100, 0});
  const Scrambler scrambler(Scrambler::Features::kCepstra, 2, wanted);
  DoubleMatrix found;
  for (int seed = 0; seed < 3000; ++seed) {
    AccumulateCmvn(scrambler.Apply(Matrix(10, 2, Noise(random, 20)), seed), found);
  }
  for (const auto& [column, mean, deviation] : {std::tuple(0, 50, 3), {1, -5, 10}}) {
    const double own_mean = found(0, column) / found(0, 2);
    EXPECT_NEAR(own_mean, mean, 0.05 * deviation);
    EXPECT_NEAR(std::sqrt(found(1, column) / found(0, 2) - own_mean * own_mean), deviation,
                0.05 * deviation);
  }
}

}  // namespace
}  // namespace jebena
