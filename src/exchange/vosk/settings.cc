#include "exchange/vosk/settings.h"

#include <cmath>

#include "feat/resampler.h"
#include "io/lines.h"

namespace jebena {
namespace {

void ReadModelConfig(const std::string& name, VoskSettings& settings) {
  constexpr int kMaxFrames = 10'000;
  StreamingOptions& streaming = settings.streaming;
  Options options;
  options.Bind("acoustic-scale", settings.acoustic_scale, "");
  options.Bind("frame-subsampling-factor", streaming.frame_subsampling_factor, "");
  options.Bind("frames-per-chunk", streaming.frames_per_chunk, "");
  options.Bind("extra-left-context-initial", streaming.extra_left_context_initial, "");
  settings.search.Bind(options);
  settings.determinization.Bind(options);
  settings.endpoint.Bind(options);
  for (const char* ignored : {"determinize-max-delay", "determinize-min-chunk-size",
                              "determinize-max-active", "phone-determinize", "word-determinize",
                              "computation.debug", "debug-computation", "verbose", "print-args"}) {
    options.Ignore(ignored);
  }
  ForEachLine(name, [&](std::string_view line) {
    if (WithoutComment(line).empty()) return;
    const OptionSetting setting = OptionSetting::Parse(WithoutComment(line));
    if (!setting.name.starts_with("optimization.")) options.Set(setting);
  });
  WithContext(name, [&] {
    settings.search.Validate();
    Require(settings.acoustic_scale > 0, "--acoustic-scale must be positive");
    for (const int frames : {streaming.frame_subsampling_factor, streaming.frames_per_chunk,
                             streaming.extra_left_context_initial + 1}) {
      Require(frames >= 1 && frames <= kMaxFrames, "a number of frames is out of range");
    }
  });
}

// Audio is resampled whatever the file allows.
FeatureOptions ReadFeatures(const std::string& name, FeatureOptions features) {
  Options options;
  features.Bind(options);
  options.Ignore("allow-downsample");
  options.Ignore("allow-upsample");
  ReadOptions(name, options);
  const float rate = features.frame.sample_frequency;
  Require(rate >= 1000 && rate <= Resampler::kMaxRate && rate == std::floor(rate),
          "{}: expected a whole --sample-frequency from 1000 to {}", name, Resampler::kMaxRate);
  return features;
}

}  // namespace

VoskSettings VoskSettings::Read(const VoskFolder& folder) {
  using enum VoskFile;
  VoskSettings settings;
  if (folder.is_old()) {
    settings.streaming.frame_subsampling_factor = 3;
    settings.acoustic_scale = 1;
    settings.search = {.beam = 13, .max_active = 7000, .lattice_beam = 6, .allow_partial = true};
    settings.endpoint.silence_phones = "1:2:3:4:5:6:7:8:9:10";
  } else {
    ReadModelConfig(folder.ToRead(kModelConfig), settings);
  }
  const bool is_fbank = !folder.Has(kMfccConfig) && folder.Has(kFbankConfig);
  settings.features_file = is_fbank ? kFbankConfig : kMfccConfig;
  settings.features = ReadFeatures(folder.ToRead(settings.features_file),
                                   is_fbank ? FeatureOptions::Fbank() : FeatureOptions::Mfcc());
  return settings;
}

}  // namespace jebena
