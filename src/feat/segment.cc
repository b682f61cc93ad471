#include "feat/segment.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.h"
#include "feat/channel-mixer.h"

namespace jebena {
namespace {

double ParseTime(std::string_view text) {
  const std::optional<double> seconds = TryParse<double>(text);
  if (!seconds || !std::isfinite(*seconds)) {
    throw ItemError("expected a time in seconds, found {}", Quote(text));
  }
  return *seconds;
}

int ChooseChannel(const Wave& recording, const Segment& segment) {
  Require(segment.channel || recording.channels() == 1,
          "the recording {} has {} channels, so its segments need a fifth field that names one, "
          "or --mix-channels",
          Quote(segment.recording), recording.channels());
  const int channel = segment.channel.value_or(0);
  if (channel >= recording.channels()) {
    throw ItemError("channel {} counts from 0, and the recording has {} in all", channel,
                    recording.channels());
  }
  return channel;
}

}  // namespace

Segment Segment::Parse(std::string_view fields) {
  const std::vector<std::string_view> words = Words(fields);
  if (words.size() != 3 && words.size() != 4) {
    throw ItemError("expected a recording, a start, an end and perhaps a channel, found {}",
                    Quote(fields));
  }
  Segment segment{.recording = std::string(words[0]), .start = ParseTime(words[1])};
  if (const double end = ParseTime(words[2]); end != -1) segment.end = end;
  if (segment.start < 0 || (segment.end && *segment.end <= segment.start)) {
    throw ItemError("from {} s to {} s is not a stretch of a recording", words[1], words[2]);
  }
  if (words.size() == 4) {
    segment.channel = TryParse<int>(words[3]);
    if (segment.channel.value_or(-1) < 0) {
      throw ItemError("expected a channel, counted from 0, found {}", Quote(words[3]));
    }
  }
  return segment;
}

void SegmentOptions::Bind(Options& options) {
  options.Bind("min-segment-length", min_length, "Skip shorter segments, in seconds");
  options.Bind("max-overshoot", max_overshoot,
               "Seconds by which a segment may pass the recording's end and be clipped");
  options.Bind("mix-channels", mix_channels,
               "Where a segment names no channel, use the speech of all, wherever it is");
}

Wave CutSegment(const Wave& recording, const Segment& segment, const SegmentOptions& options) {
  const double duration = recording.length().Seconds();
  const double stated_end = segment.end.value_or(duration);
  if (segment.start > duration) {
    throw ItemError("it starts at {} s, but the recording ends at {} s", segment.start, duration);
  }
  if (stated_end > duration + options.max_overshoot) {
    throw ItemError("it ends at {} s, but the recording ends at {} s (see --max-overshoot)",
                    stated_end, duration);
  }
  const double end = std::min(stated_end, duration);
  if (end - segment.start < options.min_length) {
    throw ItemError("{:g} s is not longer than --min-segment-length={}", end - segment.start,
                    options.min_length);
  }

  const auto to_sample = [&](double seconds) {
    return static_cast<int>(std::lround(seconds * recording.sample_rate));
  };
  const int first = to_sample(segment.start);
  const int count = to_sample(end) - first;
  if (count == 0) throw ItemError("it holds no sample");
  if (options.mix_channels && !segment.channel) {
    return MixChannels({.sample_rate = recording.sample_rate,
                        .samples = recording.samples.Block(0, recording.channels(), first, count)});
  }
  return {.sample_rate = recording.sample_rate,
          .samples = recording.samples.Block(ChooseChannel(recording, segment), 1, first, count)};
}

}  // namespace jebena
