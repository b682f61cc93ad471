// The i-vectors of a whole utterance, as a live recognizer would have had them: the work of
// ivector-extract-online2.
#pragma once

#include "feat/ivector/ivector-stream.h"

namespace jebena {

struct OnlineIvectorOptions {
  void Bind(Options& options);
  void Validate() const;

  int period = 10;
  float max_remembered_frames = 1000;
  bool repeats = false;
  bool is_greedy = false;
};

// Row k has seen the frames up to k * period. There is a weight for each frame.
Matrix ExtractOnlineIvectors(const IvectorExtractor& extractor, const Matrix& features,
                             const Vector& weights, const OnlineIvectorOptions& options,
                             SpeakerState& speaker);

}  // namespace jebena
