#include "feat/extract-features.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <functional>
#include <optional>
#include <span>

#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "feat/band-check.h"
#include "feat/channel-mixer.h"
#include "feat/htk-features.h"
#include "feat/pause-cutter.h"
#include "feat/resampler.h"
#include "feat/transform/cmvn.h"
#include "feat/transform/speaker-lookup.h"
#include "feat/utterances.h"
#include "io/lines.h"
#include "io/optional-table.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

void Validate(const ExtractionOptions& options) {
  Require(options.output_format == "kaldi" || options.output_format == "htk",
          "--output-format: expected kaldi or htk, found {}", Quote(options.output_format));
  Require(options.channel >= -1, "--channel must be -1 or more, found {}", options.channel);
  Require(options.speed >= 0.5 && options.speed <= 2, "--speed must be from 0.5 to 2, found {}",
          options.speed);
  Require(options.cut_after == 0 || options.cut_after >= PauseCutter::kLeastMaxSeconds,
          "--cut-after must be 0, or {} or more, found {}", PauseCutter::kLeastMaxSeconds,
          options.cut_after);
  Require(options.cut_after == 0 || options.min_duration == 0,
          "--cut-after and --min-duration exclude each other");
  Require(options.utt2spk.empty() || !options.vtln_map.empty(),
          "--utt2spk is of use only with --vtln-map");
}

// Everything between a recording and its features.
class FrontEnd {
 public:
  explicit FrontEnd(const ExtractionOptions& options)
      : options_(options), extractor_(options.features) {
    if (!options.vtln_map.empty()) warps_.emplace(options.vtln_map, options.utt2spk);
  }

  Matrix Compute(const Utterance& utterance) {
    const std::string& key = utterance.key;
    const Wave& wave = utterance.wave;
    const auto seconds = static_cast<float>(wave.length().Seconds());
    if (seconds < options_.min_duration) {
      throw ItemError("{} s is shorter than --min-duration={}", seconds, options_.min_duration);
    }
    const std::span<const float> channel = ChooseChannel(key, wave);
    const std::span<const float> signal = AtOurRate(channel, wave.sample_rate);
    band_check_.WarnIfNarrow(key, wave.sample_rate);
    if (utterance.is_first && utterance.is_last &&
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

  void Close() {
    if (warps_) warps_->Close();
  }

 private:
  // The result is valid until the next call.
  std::span<const float> ChooseChannel(const std::string& key, const Wave& wave) {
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

  // The result is valid until the next call.
  std::span<const float> AtOurRate(std::span<const float> signal, int rate) {
    const double ours = options_.features.frame.sample_frequency;
    if (rate != ours && !(rate > ours ? options_.allow_downsample : options_.allow_upsample)) {
      throw ItemError("the audio is at {} Hz, but --sample-frequency is {} (see --allow-{}sample)",
                      rate, ours, rate > ours ? "down" : "up");
    }
    // Audio that is taken for a higher rate than it has plays faster.
    rate = static_cast<int>(std::min<double>(std::round(rate * options_.speed), INT_MAX));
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

  const ExtractionOptions& options_;
  FeatureExtractor extractor_;
  std::optional<SpeakerLookup<float>> warps_;
  Wave mixed_;
  BandCheck band_check_{options_.features.frame.sample_frequency};
  std::optional<Resampler> resampler_;
  std::vector<float> resampled_;
};

// `as_stored` turns a Matrix of features into the type that the output holds.
template <class Stored, class Conversion>
void Extract(const ExtractionOptions& options, std::string_view input, std::string_view output,
             Conversion as_stored) {
  FrontEnd front_end(options);
  UtteranceTable waves(input, options.cut_after);
  TableWriter<Stored> features(output);
  OptionalTable<float> durations(options.write_utt2dur);
  waves.ForEach([&](const Utterance& utterance) {
    features.Write(utterance.key, as_stored(front_end.Compute(utterance)));
    durations.Write(utterance.key, static_cast<float>(utterance.wave.length().Seconds()));
  });
  front_end.Close();
  CommitTogether(features, durations);
}

}  // namespace

void ExtractionOptions::Bind(Options& options) {
  features.Bind(options);
  options.Bind("srand", seed, "Seed of the dither, together with each utterance's key");
  options.Bind("channel", channel, "Counted from 0; -1 takes the first, and warns of others");
  options.Bind("mix-channels", mix_channels,
               "Use the speech of all channels, wherever it is; overrides --channel");
  options.Bind("allow-downsample", allow_downsample, "Resample audio that has a higher rate");
  options.Bind("allow-upsample", allow_upsample, "Resample audio that has a lower rate");
  options.Bind("speed", speed,
               "Play the audio this much faster, and higher, to vary training data");
  options.Bind("min-duration", min_duration, "Skip audio shorter than this, in seconds");
  options.Bind(
      "cut-after", cut_after,
      "If not 0, cut audio at pauses into pieces of at most this many seconds. Those after "
      "the first have the key KEY.START, with the start in milliseconds");
  options.Bind("subtract-mean", subtract_mean, "Subtract each utterance's mean from its features");
  options.Bind("vtln-map", vtln_map, "Table of VTLN warp factors, by utterance or speaker");
  options.Bind("utt2spk", utt2spk, "Table of speakers, if --vtln-map is by speaker");
  options.Bind("write-utt2dur", write_utt2dur, "Table to write durations to, in seconds");
  options.Bind("output-format", output_format, "kaldi or htk");
}

void ExtractFeatures(const ExtractionOptions& options, std::string_view input,
                     std::string_view output) {
  Validate(options);
  if (options.output_format == "htk") {
    Extract<HtkFeatures>(options, input, output, [&](const Matrix& values) {
      return HtkFeatures{.values = values, .options = options.features};
    });
  } else {
    Extract<Matrix>(options, input, output, [](Matrix values) { return values; });
  }
}

}  // namespace jebena
