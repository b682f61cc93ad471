// The features of a signal, as it arrives. But for the dither they are those of the whole signal.
#pragma once

#include <span>
#include <vector>

#include "feat/feature-extractor.h"

namespace jebena {

class FeatureStream {
 public:
  // Throws if the options make no sense.
  explicit FeatureStream(const FeatureOptions& options);

  [[nodiscard]] int Dim() const { return extractor_.Dim(); }

  // For a new signal.
  void Restart(uint64_t seed);

  // These give the frames that have become complete.
  Matrix Append(std::span<const float> samples);
  Matrix Finish();

 private:
  Matrix ComputeUpTo(int end_frame);

  Framer framer_;
  FeatureExtractor extractor_;  // It snips the edges.
  uint64_t seed_ = 0;
  std::vector<float> samples_;
  int64_t discarded_samples_ = 0;
  int frames_done_ = 0;
};

}  // namespace jebena
