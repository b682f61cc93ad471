// Cuts a signal into overlapping frames.
#pragma once

#include <cstdint>
#include <span>

#include "base/options.h"

namespace jebena {

struct FramingOptions {
  void Bind(Options& options);

  float sample_frequency = 16000;
  float length_ms = 25;
  float shift_ms = 10;
  bool snip_edges = true;
};

// The sample that stands at `index` when a signal is mirrored at its ends.
int64_t Mirror(int64_t index, int64_t size);

class Framer {
 public:
  explicit Framer(const FramingOptions& options);

  // In samples.
  [[nodiscard]] int length() const { return length_; }
  [[nodiscard]] int shift() const { return shift_; }

  [[nodiscard]] int CountFrames(int64_t samples) const;

  // The samples of `count` frames, or none if those reach beyond the signal.
  [[nodiscard]] std::span<const float> Within(std::span<const float> signal, int frame_index,
                                              int count) const;

  // Fills `frame`. Beyond its ends the signal is mirrored, with the edge sample repeated.
  void Cut(std::span<const float> signal, int frame_index, std::span<float> frame) const;

  [[nodiscard]] int64_t StartOf(int frame_index) const {
    return int64_t{frame_index} * shift_ + (snip_edges_ ? 0 : shift_ / 2 - length_ / 2);
  }

 private:
  int length_;
  int shift_;
  bool snip_edges_;
};

}  // namespace jebena
