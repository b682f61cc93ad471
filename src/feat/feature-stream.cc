#include "feat/feature-stream.h"

#include <algorithm>

#include "base/random.h"

namespace jebena {
namespace {

FeatureOptions WithSnippedEdges(FeatureOptions options) {
  options.frame.snip_edges = true;
  return options;
}

}  // namespace

FeatureStream::FeatureStream(const FeatureOptions& options)
    : framer_(options.frame), extractor_(WithSnippedEdges(options)) {}

void FeatureStream::Restart(uint64_t seed) {
  seed_ = seed;
  samples_.clear();
  discarded_samples_ = frames_done_ = 0;
}

Matrix FeatureStream::Append(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  const int64_t size = discarded_samples_ + std::ssize(samples_);
  int end = framer_.CountFrames(size);
  while (end > 0 && framer_.StartOf(end - 1) + framer_.length() > size) --end;
  return ComputeUpTo(end);
}

Matrix FeatureStream::Finish() {
  return ComputeUpTo(framer_.CountFrames(discarded_samples_ + std::ssize(samples_)));
}

Matrix FeatureStream::ComputeUpTo(int end_frame) {
  if (end_frame <= frames_done_) return {};
  const int64_t size = discarded_samples_ + std::ssize(samples_);
  const int64_t first = framer_.StartOf(frames_done_);
  std::vector<float> signal(framer_.StartOf(end_frame - 1) + framer_.length() - first);
  for (int64_t i = 0; i < std::ssize(signal); ++i) {
    const int64_t place = first + i;
    signal[i] =
        samples_[(place >= 0 && place < size ? place : Mirror(place, size)) - discarded_samples_];
  }
  Matrix features = extractor_.Compute(signal, DeriveSeed(seed_, frames_done_));
  frames_done_ = end_frame;
  // The end may be mirrored into what lies before the next frame.
  const int64_t needed = std::min(framer_.StartOf(end_frame), size) - framer_.length();
  const int64_t unneeded = std::max<int64_t>(needed - discarded_samples_, 0);
  samples_.erase(samples_.begin(), samples_.begin() + unneeded);
  discarded_samples_ += unneeded;
  return features;
}

}  // namespace jebena
