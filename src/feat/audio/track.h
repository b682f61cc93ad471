// Gathers decoded samples. Their rate and channels may change on the way, as in files that were
// joined, or in a call that changed its codec.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "feat/audio/flaws.h"
#include "feat/wave.h"

namespace jebena {

class Track {
 public:
  // With a `drain`, it holds only some seconds, and hands on what came before them.
  explicit Track(WaveSink drain = {}) : drain_(std::move(drain)) {}

  // Saves memory, if so many values are about to be appended.
  void Expect(size_t values) { expected_ = drain_ ? 0 : values; }
  // The channels alternate.
  void Append(int sample_rate, int channels, std::span<const float> interleaved);
  void Append(const Wave& wave);

  // Of all that was appended, per channel.
  [[nodiscard]] int64_t length() const { return length_; }

  // What was not drained. Throws if there are no samples.
  Wave Finish() &&;

 private:
  struct Part {
    int sample_rate;
    int channels;
    std::vector<float> interleaved;
  };

  Wave TakeParts();

  WaveSink drain_;
  std::vector<Part> parts_;
  size_t held_ = 0;
  size_t expected_ = 0;
  int64_t length_ = 0;
};

// At the highest rate, and with the most channels, of any part. A mono part fills all channels.
Wave Concatenate(std::vector<Wave> parts);

// Tracks that play at the same time, as the channels of one recording.
Wave StackChannels(std::vector<Wave> tracks, AudioFlaws& flaws);

}  // namespace jebena
