#include "feat/augment/augmenter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/also-for-avx2.h"
#include "base/text.h"
#include "feat/augment/convolve.h"

namespace jebena {
namespace {

using std::numbers::pi;

struct Range {
  [[nodiscard]] float Draw(Random& random) const { return low + (high - low) * random.Uniform(); }

  float low;
  float high;
};

// In dB below the speech.
constexpr Range kNoiseSnr{5, 25};
constexpr Range kHissSnr{20, 50};
constexpr Range kSilenceSnr{10, 70};
// Of the user's noises and of their rooms, so that the model still hears clean speech.
constexpr double kUserSoundProbability = 0.5;

float Amplitude(float decibels) { return std::pow(10.0F, decibels / 20); }
int Percent(float speed) { return static_cast<int>(std::lround(100 * speed)); }

JEBENA_ALSO_FOR_AVX2 void Scale(std::span<float> signal, float factor) {
  for (float& sample : signal) sample *= factor;
}

// A microphone and its line, as a filter of linear phase: a smooth coloration, and perhaps no bass
// or no treble, as on a telephone.
std::vector<float> DrawMicrophone(int sample_rate, Random& random) {
  constexpr Range kColoration{-4, 4};  // The dB of each of a few ripples across the band.
  constexpr Range kLowCut{50, 400};
  constexpr float kLowestHighCut = 3000;
  constexpr int kHertzPerTap = 250;
  const float nyquist = static_cast<float>(sample_rate) / 2;
  const float low = random.Chance(0.5) ? kLowCut.Draw(random) : 0;
  const Range high_cut{std::min(kLowestHighCut, 0.75F * nyquist), nyquist};
  const float high = random.Chance(0.5) ? high_cut.Draw(random) : nyquist;
  std::array<float, 3> ripples{};
  for (float& ripple : ripples) ripple = kColoration.Draw(random);

  const int reach = sample_rate / kHertzPerTap;
  std::vector<double> half(reach + 1);
  for (int bin = 0; bin < reach; ++bin) {
    const double place = (bin + 0.5) / reach;
    if (place * nyquist < low || place * nyquist > high) continue;
    double decibels = 0;
    for (int k = 0; k < Size(ripples); ++k)
      decibels += ripples[k] * std::cos((k + 1) * pi * std::sqrt(place));
    // Chebyshev's recurrence gives cos(pi * place * tap).
    const double cosine = std::cos(pi * place);
    double wave = Amplitude(static_cast<float>(decibels)) / static_cast<double>(reach);
    double before = wave * cosine;
    for (double& tap : half) {
      tap += wave;
      before = std::exchange(wave, 2 * cosine * wave - before);
    }
  }
  std::vector<float> filter;
  for (int tap = -reach; tap <= reach; ++tap) {
    filter.push_back(
        static_cast<float>(half[std::abs(tap)] * (1 + std::cos(pi * tap / (reach + 1))) / 2));
  }
  return filter;
}

AugmentOptions Checked(AugmentOptions options) {
  constexpr float kMaxSilence = 60;
  Require(options.speed_jitter >= 0 && options.speed_jitter <= 0.25,
          "--speed-jitter must be from 0 to 0.25");
  Require(options.volume_range >= 0 && options.volume_range <= 100,
          "--volume-range must be from 0 to 100");
  Require(options.max_silence >= 0 && options.max_silence <= kMaxSilence,
          "--max-silence must be from 0 to {}", kMaxSilence);
  for (float* probability :
       {&options.silence_probability, &options.hiss_probability, &options.filter_probability}) {
    Require(*probability >= 0 && *probability <= 1, "a probability must be from 0 to 1, found {}",
            *probability);
    if (!options.enabled) *probability = 0;
  }
  if (!options.enabled) options.speed_jitter = options.volume_range = 0;
  return options;
}

}  // namespace

void AugmentOptions::Bind(Options& options) {
  options.Bind("speeds", speeds,
               "An epoch plays each clip once at each of these, such as 0.9,1,1.1");
  options.Bind("augment", enabled, "If false, the next six options are off");
  options.Bind("speed-jitter", speed_jitter, "The most that is added to a speed, or taken from it");
  options.Bind("volume-range", volume_range, "The most that a clip gets louder or softer, in dB");
  options.Bind("silence-probability", silence_probability,
               "Of silence or faint noise around a clip");
  options.Bind("max-silence", max_silence, "Its most seconds at either end");
  options.Bind("hiss-probability", hiss_probability, "Of faint noise throughout a clip");
  options.Bind("filter-probability", filter_probability,
               "Of another microphone: a random coloration and band limits");
  options.Bind("noise", noise, "An scp file of noises from wav-resample, for half of the clips");
  options.Bind("reverb", reverb, "The same, of rooms' impulse responses");
}

Augmenter::Augmenter(const AugmentOptions& options, int sample_rate)
    : options_(Checked(options)),
      sample_rate_(sample_rate),
      speeds_(WithContext("--speeds", [&] { return ParseList<float>(options.speeds, ','); })),
      noises_(options.noise, sample_rate),
      rooms_(options.reverb, sample_rate) {
  Require(!speeds_.empty() &&
              std::ranges::all_of(speeds_, [](float speed) { return speed >= 0.5 && speed <= 2; }),
          "--speeds: expected numbers from 0.5 to 2, found {}", Quote(options.speeds));
  const auto [slowest, fastest] = std::ranges::minmax(speeds_);
  for (int percent = std::min(100, Percent(slowest - options_.speed_jitter));
       percent <= Percent(fastest + options_.speed_jitter); ++percent) {
    resamplers_.try_emplace(percent, percent, 100);
  }
}

ClipTiming Augmenter::DrawTiming(int samples, int speed, uint64_t seed) const {
  Random random(DeriveSeed(seed, "timing"));
  const float jitter = options_.speed_jitter * (2 * random.Uniform() - 1);
  ClipTiming timing{samples, Percent(speeds_[speed] + jitter)};
  if (random.Chance(options_.silence_probability)) {
    const auto most = static_cast<int>(options_.max_silence * static_cast<float>(sample_rate_));
    timing.lead = random.Integer(0, most);
    timing.tail = random.Integer(0, most);
  }
  return timing;
}

std::vector<float> Augmenter::Apply(std::vector<float> clip, const ClipTiming& timing,
                                    uint64_t seed) const {
  Random random(DeriveSeed(seed, "sound"));
  if (timing.speed_percent != 100) clip = resamplers_.at(timing.speed_percent).Apply(clip);
  const float level = Rms(clip);
  clip.insert(clip.begin(), timing.lead, 0);
  clip.resize(timing.Total());

  if (!rooms_.empty() && random.Chance(kUserSoundProbability)) Reverberate(clip, random);
  if (!noises_.empty() && random.Chance(kUserSoundProbability)) {
    noises_.AddTo(clip, level / Amplitude(kNoiseSnr.Draw(random)), random);
  }
  AddHiss(clip, timing, level, random);
  if (random.Chance(options_.filter_probability)) {
    const std::vector<float> filter = DrawMicrophone(sample_rate_, random);
    clip = Convolve(clip, filter, Size(filter) / 2);
  }
  Scale(clip, Amplitude(Range{-options_.volume_range, options_.volume_range}.Draw(random)));
  return clip;
}

// The direct sound keeps its time, and the clip its level.
void Augmenter::Reverberate(std::vector<float>& signal, Random& random) const {
  std::vector<float> response = rooms_.Beginning(2 * sample_rate_, random);
  const auto peak = std::ranges::max_element(response, {}, [](float x) { return std::abs(x); });
  const int lead = std::min(static_cast<int>(peak - response.begin()), sample_rate_ / 200);
  response.erase(response.begin(), peak - lead);
  response.resize(std::min(Size(response), sample_rate_ / 2));

  std::vector<float> wet = Convolve(signal, response, lead);
  const float level = Rms(wet);
  if (level == 0) return;
  Scale(wet, Rms(signal) / level);
  signal = std::move(wet);
}

void Augmenter::AddHiss(std::span<float> signal, const ClipTiming& timing, float level,
                        Random& random) const {
  constexpr double kDigitalSilence = 0.2;
  if (timing.lead + timing.tail > 0 && !random.Chance(kDigitalSilence)) {
    const float quiet = level / Amplitude(kSilenceSnr.Draw(random));
    Random copy = random;  // Both ends get one color.
    hiss_.AddAnyColor(signal.first(timing.lead), quiet, copy);
    hiss_.AddAnyColor(signal.last(timing.tail), quiet, random);
  }
  if (random.Chance(options_.hiss_probability)) {
    hiss_.AddAnyColor(signal, level / Amplitude(kHissSnr.Draw(random)), random);
  }
}

void Augmenter::Dither(std::span<float> signal, float level, uint64_t seed) const {
  Random random(DeriveSeed(seed, "dither"));
  if (level != 0) hiss_.AddWhite(signal, level, random);
}

}  // namespace jebena
