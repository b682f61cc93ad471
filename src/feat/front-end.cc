#include "feat/front-end.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "feat/channel-mixer.h"
#include "feat/transform/cmvn.h"
#include "matrix/matrix-codec.h"

namespace jebena {

FrontEnd::FrontEnd(const ExtractionOptions& options)
    : options_(options), extractor_(options.features) {
  if (!options.vtln_map.empty()) warps_.emplace(options.vtln_map, options.utt2spk);
}

Matrix FrontEnd::Compute(const Utterance& utterance) {
  const std::string& key = utterance.key;
  const Wave& wave = utterance.wave;
  const auto seconds = static_cast<float>(wave.length().Seconds());
  if (seconds < options_.min_duration) {
    throw ItemError("{} s is shorter than --min-duration={}", seconds, options_.min_duration);
  }
  const std::span<const float> channel = ChooseChannel(key, wave);
  const std::span<const float> signal = AtOurRate(channel, wave.sample_rate);
  band_check_.WarnIfNarrow(key, wave.sample_rate);
  if (utterance.start == 0 && utterance.is_last &&
      std::ranges::adjacent_find(channel, std::not_equal_to()) == channel.end()) {
    Warn("Key {}: the audio is digital silence: all its samples are equal", Quote(key));
  }
  if (warps_) extractor_.SetWarp(warps_->At(utterance.recording));
  Matrix features = extractor_.Compute(signal, DeriveSeed(options_.seed, key));
  RequireFinite(features);
  if (features.empty()) {
    Warn("Key {}: {} s is too short for one frame; its matrix is empty", Quote(key), seconds);
  } else if (options_.subtract_mean) {
    SubtractMean(features);
  }
  return features;
}

void FrontEnd::Close() {
  if (warps_) warps_->Close();
}

std::span<const float> FrontEnd::ChooseChannel(const std::string& key, const Wave& wave) {
  if (options_.mix_channels) {
    if (wave.channels() == 1) return wave.samples.values();
    mixed_ = MixChannels(wave);
    return mixed_.samples.values();
  }
  if (options_.channel >= wave.channels()) {
    throw ItemError("--channel={} counts from 0, and the audio has {} in all", options_.channel,
                    wave.channels());
  }
  if (options_.channel >= 0) return wave.samples.Row(options_.channel);
  if (wave.channels() > 1) {
    Warn("Key {}: the audio has {} channels; using channel 0 (see --channel, --mix-channels)",
         Quote(key), wave.channels());
  }
  return wave.samples.Row(0);
}

std::span<const float> FrontEnd::AtOurRate(std::span<const float> signal, int rate) {
  const double ours = options_.features.frame.sample_frequency;
  if (rate != ours && !(rate > ours ? options_.allow_downsample : options_.allow_upsample)) {
    throw ItemError("the audio is at {} Hz, but --sample-frequency is {} (see --allow-{}sample)",
                    rate, ours, rate > ours ? "down" : "up");
  }
  // Audio that is taken for a higher rate than it has plays faster.
  rate = RateAtSpeed(rate, options_.speed);
  if (rate == ours) return signal;
  Require(ours == std::floor(ours) && ours <= Resampler::kMaxRate,
          "resampling needs a whole --sample-frequency up to {}, found {}", Resampler::kMaxRate,
          ours);
  if (!resampler_ || resampler_->from_rate() != rate) {
    resampler_.emplace(rate, static_cast<int>(ours));
  }
  resampled_ = resampler_->Apply(signal);
  return resampled_;
}

}  // namespace jebena
