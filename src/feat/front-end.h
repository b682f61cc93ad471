// Everything between a recording and its features: the channel, the sample rate and the warp.
#pragma once

#include <optional>

#include "feat/band-check.h"
#include "feat/extract-features.h"
#include "feat/resampler.h"
#include "feat/transform/speaker-lookup.h"
#include "feat/utterances.h"

namespace jebena {

class FrontEnd {
 public:
  explicit FrontEnd(const ExtractionOptions& options);

  Matrix Compute(const Utterance& utterance);
  void Close();

 private:
  // The results are valid until the next call.
  std::span<const float> ChooseChannel(const std::string& key, const Wave& wave);
  std::span<const float> AtOurRate(std::span<const float> signal, int rate);

  ExtractionOptions options_;
  FeatureExtractor extractor_;
  std::optional<SpeakerLookup<float>> warps_;
  Wave mixed_;
  BandCheck band_check_{options_.features.frame.sample_frequency};
  std::optional<Resampler> resampler_;
  std::vector<float> resampled_;
};

}  // namespace jebena
