#include "feat/channel-mixer.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "feat/feature-extractor.h"

namespace jebena {
namespace {

// Ratios of power.
constexpr float kStandsOut = 10;
constexpr float kFaint = 0.01F;
constexpr double kMinNewFraction = 0.05;

// Unrelated signals stay above this correlation.
constexpr double kInverted = -0.1;

double Mean(std::span<const float> signal) {
  return std::reduce(signal.begin(), signal.end(), 0.0) / static_cast<double>(signal.size());
}

// Not divided by the length.
double Covariance(std::span<const float> a, std::span<const float> b) {
  const double mean_a = Mean(a);
  const double mean_b = Mean(b);
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [&](float x, float y) { return (x - mean_a) * (y - mean_b); });
}

std::vector<int> StrongestFirst(const Wave& wave) {
  std::vector<double> powers(wave.channels());
  for (int channel = 0; channel < wave.channels(); ++channel) {
    powers[channel] = Covariance(wave.samples.Row(channel), wave.samples.Row(channel));
  }
  std::vector<int> order(wave.channels());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int channel) { return powers[channel]; });
  return order;
}

FeatureOptions SpectrogramOptions(int sample_rate) {
  return {.frame = {.sample_frequency = static_cast<float>(std::clamp(sample_rate, 8000, 192000)),
                    .length_ms = 128,
                    .shift_ms = 64,
                    .snip_edges = false},
          .window = {.preemphasis = 0, .type = "hanning"},
          .mel = {.bins = 80},  // Enough to part the harmonics of two voices.
          .dither = 0,
          .use_log = false};
}

float MedianOfBand(const Matrix& spectrogram, int band) {
  Matrix column = spectrogram.Block(0, spectrogram.rows(), band, 1);
  const auto median = column.values().begin() + column.rows() / 2;
  std::ranges::nth_element(column.values(), median);
  return *median;
}

// Whether a fair fraction of the channel's energy stands out from the mix. Sound that is both faint
// and steady is the hiss or hum of a dead channel, and does not count.
bool HasNewSound(const Matrix& channel, const Matrix& mix) {
  if (channel.empty()) return false;
  const float faint = kFaint * std::ranges::max(mix.values());
  double all_energy = 0;
  double new_energy = 0;
  for (int band = 0; band < channel.cols(); ++band) {
    const float noise = std::min(faint, kStandsOut * MedianOfBand(channel, band));
    for (int t = 0; t < channel.rows(); ++t) {
      const float energy = channel(t, band);
      all_energy += energy;
      if (energy > noise && energy > kStandsOut * mix(t, band)) new_energy += energy;
    }
  }
  return new_energy > kMinNewFraction * all_energy;
}

// Leaves out the channel's DC offset, and inverts it if it would cancel what the two share.
void AddChannel(std::span<const float> channel, std::span<float> mix) {
  const double scale = std::sqrt(Covariance(channel, channel) * Covariance(mix, mix));
  const float sign = Covariance(channel, mix) < kInverted * scale ? -1 : 1;
  const auto offset = static_cast<float>(Mean(channel));
  float peak = 0;
  for (size_t i = 0; i < mix.size(); ++i) {
    mix[i] += sign * (channel[i] - offset);
    peak = std::max(peak, std::abs(mix[i]));
  }
  if (peak <= INT16_MAX) return;
  for (float& sample : mix) sample *= INT16_MAX / peak;
}

}  // namespace

Wave MixChannels(const Wave& wave) {
  if (wave.channels() == 1) return wave;
  const std::vector<int> order = StrongestFirst(wave);
  Matrix mix = wave.samples.Block(order.front(), 1, 0, wave.samples.cols());
  FeatureExtractor spectrogram(SpectrogramOptions(wave.sample_rate));
  Matrix heard = spectrogram.Compute(mix.values(), 0);
  for (const int index : std::span(order).subspan(1)) {
    const std::span<const float> channel = wave.samples.Row(index);
    if (!HasNewSound(spectrogram.Compute(channel, 0), heard)) continue;
    AddChannel(channel, mix.values());
    heard = spectrogram.Compute(mix.values(), 0);
  }
  return {.sample_rate = wave.sample_rate, .samples = std::move(mix)};
}

}  // namespace jebena
