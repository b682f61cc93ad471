// A line of a segments file:  utterance  recording  start  end  [channel]
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "feat/wave.h"

namespace jebena {

struct Segment {
  // Takes what follows the utterance's key. A malformed line is an ItemError.
  static Segment Parse(std::string_view fields);

  std::string recording;
  double start = 0;           // In seconds.
  std::optional<double> end;  // Nothing for the end of the recording, which is written -1.
  std::optional<int> channel;
};

struct SegmentOptions {
  void Bind(Options& options);

  float min_length = 0.1F;
  float max_overshoot = 0.5F;
  bool mix_channels = false;
};

// One channel of part of `recording`. A segment that is too short or out of range is an ItemError.
Wave CutSegment(const Wave& recording, const Segment& segment, const SegmentOptions& options);

}  // namespace jebena
