// From a table of audio to a table of features: the work of compute-mfcc-feats and
// compute-fbank-feats.
#pragma once

#include <string>
#include <string_view>

#include "base/options.h"
#include "feat/feature-extractor.h"
#include "feat/pause-cutter.h"

namespace jebena {

struct ExtractionOptions {
  void Bind(Options& options);

  FeatureOptions features;
  int seed = 0;
  int channel = -1;
  bool mix_channels = false;
  bool allow_downsample = false;
  bool allow_upsample = false;
  double speed = 1;
  float min_duration = 0;
  Cutting cutting;
  bool subtract_mean = false;
  std::string vtln_map;
  std::string utt2spk;
  std::string write_utt2dur;
  std::string output_format = "kaldi";
};

// Takes table specifiers.
void ExtractFeatures(const ExtractionOptions& options, std::string_view input,
                     std::string_view output);

}  // namespace jebena
