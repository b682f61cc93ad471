#include "feat/framer.h"

#include <algorithm>
#include <climits>
#include <string_view>

#include "base/error.h"

namespace jebena {
namespace {

constexpr int kMaxFrameSamples = 1 << 20;

int ToSamples(std::string_view option, float milliseconds, float rate, int minimum) {
  Require(rate > 0, "--sample-frequency must be positive, found {}", rate);
  const double samples = rate * 0.001 * milliseconds;
  Require(samples >= minimum && samples <= kMaxFrameSamples,
          "--{}={} ms is {:g} samples at {} Hz; it must be from {} to {}", option, milliseconds,
          samples, rate, minimum, kMaxFrameSamples);
  return static_cast<int>(samples);
}

}  // namespace

int64_t Mirror(int64_t index, int64_t size) {
  const int64_t folded = (index < 0 ? -index - 1 : index) % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

void FramingOptions::Bind(Options& options) {
  options.Bind("sample-frequency", sample_frequency, "Sample rate of the audio, in Hz");
  options.Bind("frame-length", length_ms, "In milliseconds");
  options.Bind("frame-shift", shift_ms, "In milliseconds");
  options.Bind("snip-edges", snip_edges, "Keep only frames that fit; if false, mirror the ends");
}

Framer::Framer(const FramingOptions& options)
    : length_(ToSamples("frame-length", options.length_ms, options.sample_frequency, 2)),
      shift_(ToSamples("frame-shift", options.shift_ms, options.sample_frequency, 1)),
      snip_edges_(options.snip_edges) {}

int Framer::CountFrames(int64_t samples) const {
  if (snip_edges_ && samples < length_) return 0;
  const int64_t count = (snip_edges_ ? samples - length_ + shift_ : samples + shift_ / 2) / shift_;
  Require(count <= INT_MAX, "{} frames pass the limit of {}", count, INT_MAX);
  return static_cast<int>(count);
}

std::span<const float> Framer::Within(std::span<const float> signal, int frame_index,
                                      int count) const {
  const int64_t first = StartOf(frame_index);
  const int64_t size = int64_t{count - 1} * shift_ + length_;
  if (first < 0 || first + size > std::ssize(signal)) return {};
  return signal.subspan(first, size);
}

void Framer::Cut(std::span<const float> signal, int frame_index, std::span<float> frame) const {
  if (const auto samples = Within(signal, frame_index, 1); !samples.empty()) {
    std::copy(samples.begin(), samples.end(), frame.begin());
    return;
  }
  const int64_t first = StartOf(frame_index);
  for (int i = 0; i < length_; ++i) frame[i] = signal[Mirror(first + i, std::ssize(signal))];
}

}  // namespace jebena
