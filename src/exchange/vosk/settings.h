// The .conf files of a Vosk model.
#pragma once

#include "decode/determinize.h"
#include "decode/search/endpoint.h"
#include "exchange/vosk/folder.h"
#include "feat/feature-extractor.h"
#include "nnet/inference/streaming-computer.h"

namespace jebena {

// Vosk multiplies the graph's costs by this before it chooses the words.
inline constexpr float kVoskGraphScale = 0.9F;

struct VoskSettings {
  static VoskSettings Read(const VoskFolder& folder);

  // Seconds from one output of the network to the next.
  [[nodiscard]] float FrameShift() const {
    return features.frame.shift_ms * static_cast<float>(streaming.frame_subsampling_factor) / 1000;
  }

  VoskFile features_file = VoskFile::kMfccConfig;
  FeatureOptions features;
  StreamingOptions streaming;
  float acoustic_scale = 0.1F;
  SearchOptions search{.allow_partial = true};
  DeterminizeOptions determinization;
  EndpointOptions endpoint;
};

}  // namespace jebena
