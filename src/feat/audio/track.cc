#include "feat/audio/track.h"

#include <algorithm>
#include <climits>
#include <span>
#include <utility>

#include "feat/resampler.h"

namespace jebena {
namespace {

// Beyond it, a damaged header could ask for gigabytes of filters.
constexpr int kMaxResampledRate = 768'000;

int CheckedLength(size_t samples) {
  Require(samples <= INT_MAX, "the audio is longer than the limit of {} samples", INT_MAX);
  return static_cast<int>(samples);
}

Matrix SplitChannels(std::vector<float> interleaved, int channels) {
  const int length = CheckedLength(interleaved.size() / channels);
  if (channels == 1) return {1, length, std::move(interleaved)};
  Matrix samples(channels, length);
  for (int channel = 0; channel < channels; ++channel) {
    const std::span<float> row = samples.Row(channel);
    for (size_t i = 0; i < row.size(); ++i) row[i] = interleaved[i * channels + channel];
  }
  return samples;
}

void Resample(Wave& wave, int rate) {
  if (wave.sample_rate == rate) return;
  Require(rate <= kMaxResampledRate, "the audio changes its sample rate to {} Hz", rate);
  const Resampler resampler(wave.sample_rate, rate);
  std::vector<float> samples;
  for (int channel = 0; channel < wave.channels(); ++channel) {
    const std::vector<float> row = resampler.Apply(wave.samples.Row(channel));
    samples.insert(samples.end(), row.begin(), row.end());
  }
  const int length = CheckedLength(samples.size() / wave.channels());
  wave = {rate, Matrix(wave.channels(), length, std::move(samples))};
}

int ResampleToHighestRate(std::span<Wave> waves) {
  const int rate = std::ranges::max_element(waves, {}, &Wave::sample_rate)->sample_rate;
  for (Wave& wave : waves) Resample(wave, rate);
  return rate;
}

}  // namespace

void Track::Append(int sample_rate, int channels, std::span<const float> interleaved) {
  constexpr size_t kMostHeld = 1 << 18;
  if (interleaved.empty()) return;
  Require(sample_rate > 0 && channels > 0, "the audio has {} channels at {} Hz", channels,
          sample_rate);
  if (drain_ && held_ >= kMostHeld) drain_(TakeParts());
  if (parts_.empty() || parts_.back().sample_rate != sample_rate ||
      parts_.back().channels != channels)
    parts_.push_back({sample_rate, channels});
  std::vector<float>& samples = parts_.back().interleaved;
  CheckedLength((samples.size() + interleaved.size()) / channels);
  if (samples.empty()) samples.reserve(expected_);
  expected_ = 0;
  samples.insert(samples.end(), interleaved.begin(), interleaved.end());
  held_ += interleaved.size();
  length_ += std::ssize(interleaved) / channels;
}

void Track::Append(const Wave& wave) {
  std::vector<float> frame(wave.channels());
  Expect(wave.samples.values().size());
  for (int i = 0; i < wave.samples.cols(); ++i) {
    for (int channel = 0; channel < wave.channels(); ++channel)
      frame[channel] = wave.samples(channel, i);
    Append(wave.sample_rate, wave.channels(), frame);
  }
}

Wave Track::Finish() && { return TakeParts(); }

Wave Track::TakeParts() {
  std::vector<Wave> waves;
  for (Part& part : std::exchange(parts_, {})) {
    waves.push_back({part.sample_rate, SplitChannels(std::move(part.interleaved), part.channels)});
  }
  held_ = 0;
  return Concatenate(std::move(waves));
}

Wave Concatenate(std::vector<Wave> parts) {
  Require(!parts.empty(), "the audio has no samples");
  if (parts.size() == 1) return std::move(parts.front());
  const int rate = ResampleToHighestRate(parts);
  int channels = 0;
  size_t length = 0;
  for (const Wave& part : parts) {
    channels = std::max(channels, part.channels());
    length += part.samples.cols();
  }
  Matrix samples(channels, CheckedLength(length));
  size_t start = 0;
  for (const Wave& part : parts) {
    const bool is_mono = part.channels() == 1;
    for (int channel = 0; channel < (is_mono ? channels : part.channels()); ++channel) {
      std::ranges::copy(part.samples.Row(is_mono ? 0 : channel),
                        samples.Row(channel).subspan(start).begin());
    }
    start += part.samples.cols();
  }
  return {rate, std::move(samples)};
}

Wave StackChannels(std::vector<Wave> tracks, AudioFlaws& flaws) {
  Require(!tracks.empty(), "it has no audio track");
  if (tracks.size() == 1) return std::move(tracks.front());
  flaws.ReportWarning("the file has {} audio tracks, which are read as channels of one recording",
                      tracks.size());
  const int rate = ResampleToHighestRate(tracks);
  int channels = 0;
  int length = 0;
  for (const Wave& track : tracks) {
    channels += track.channels();
    length = std::max(length, track.samples.cols());
  }
  Matrix samples(channels, length);
  int row = 0;
  for (const Wave& track : tracks) {
    for (int channel = 0; channel < track.channels(); ++channel) {
      std::ranges::copy(track.samples.Row(channel), samples.Row(row++).begin());
    }
  }
  return {rate, std::move(samples)};
}

}  // namespace jebena
