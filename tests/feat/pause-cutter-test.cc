#include "feat/pause-cutter.h"

#include <gmock/gmock.h>

#include "base/integers.h"
#include "base/random.h"

namespace jebena {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;

constexpr int kRate = 8000;

struct Stretch {
  double seconds;
  float level;
  bool is_speech = false;  // Its level then falls by 20 dB and rises again, five times a second.
};

Vector Sound(const std::vector<Stretch>& stretches) {
  Random random(1);
  Vector samples;
  for (const auto& [seconds, level, is_speech] : stretches) {
    for (int i = 0; i < seconds * kRate; ++i) {
      const bool dips = is_speech && i / (kRate / 10) % 2 == 1;
      samples.push_back(level * (dips ? 0.1F : 1) * (random.Uniform() - 0.5F));
    }
  }
  return samples;
}

// The start and the end of each piece.
std::vector<std::pair<double, double>> Cut(const Vector& samples, int part) {
  std::vector<std::pair<double, double>> pieces;
  const auto keep = [&](const PauseCutter::Piece& piece) {
    pieces.emplace_back(piece.start, piece.start + piece.wave.length().Seconds());
  };
  PauseCutter cutter({.max_seconds = 6, .pause = 0.6F}, keep);
  for (int first = 0; first < Size(samples); first += part) {
    const int count = std::min(part, Size(samples) - first);
    cutter.Add({kRate, Matrix(1, count, Vector(&samples[first], &samples[first] + count))});
  }
  if (const auto last = std::move(cutter).Finish()) keep(*last);
  return pieces;
}

auto Spans(double start, double end) { return Pair(DoubleNear(start, 0.1), DoubleNear(end, 0.1)); }

TEST(PauseCutter, KeepsAMarginOfEachPauseInQuietAndInNoise) {
  for (const float noise : {0.0F, 30.0F, 2000.0F}) {
    const Stretch speech{0.9, 10000, true};
    EXPECT_THAT(Cut(Sound({speech, {0.3, noise}, speech, {9, noise}, speech, {2, noise}}), 999),
                ElementsAre(Spans(0, 2.6), Spans(10.8, 12.5)))
        << noise;
  }
}

TEST(PauseCutter, TakesAQuieterVoiceForNoPause) {
  EXPECT_THAT(Cut(Sound({{1, 10000, true}, {3, 1000, true}}), 999), ElementsAre(Spans(0, 4)));
}

TEST(PauseCutter, GivesTheSamePiecesHoweverTheAudioArrives) {
  Random random(2);
  std::vector<Stretch> stretches;
  while (stretches.size() < 20) {
    stretches.push_back({9 * random.Uniform(), 10000, true});
    stretches.push_back({1.5 * random.Uniform(), 30});
  }
  const Vector samples = Sound(stretches);
  const auto whole = Cut(samples, Size(samples));
  for (const auto& [start, end] : whole) EXPECT_LE(end - start, 6.001);
  for (const int part : {37, 160, 50'000}) EXPECT_EQ(Cut(samples, part), whole) << part;
}

}  // namespace
}  // namespace jebena
