// Gathers decoded samples. Their rate and channels may change on the way, as in files that were
// joined, or in a call that changed its codec.
#pragma once

#include <vector>

#include "feat/audio/flaws.h"
#include "feat/wave.h"

namespace jebena {

class Track {
 public:
  // The channels alternate.
  void Append(int sample_rate, int channels, std::vector<float> interleaved);

  [[nodiscard]] bool empty() const { return parts_.empty(); }

  // Throws if there are no samples.
  Wave Finish() &&;

 private:
  struct Part {
    int sample_rate;
    int channels;
    std::vector<float> interleaved;
  };

  std::vector<Part> parts_;
};

// At the highest rate, and with the most channels, of any part. A mono part fills all channels.
Wave Concatenate(std::vector<Wave> parts);

// Tracks that play at the same time, as the channels of one recording.
Wave StackChannels(std::vector<Wave> tracks, AudioFlaws& flaws);

}  // namespace jebena
