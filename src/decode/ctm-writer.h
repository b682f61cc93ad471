// A CTM file: one line `utterance 1 start duration label` per segment, in seconds.
#pragma once

#include <cmath>
#include <string_view>

#include "base/error.h"
#include "io/output.h"

namespace jebena {

class CtmWriter {
 public:
  CtmWriter(std::string_view name, float frame_shift) : output_(name), frame_shift_(frame_shift) {
    Require(frame_shift > 0 && std::isfinite(frame_shift),
            "--frame-shift must be a positive number of seconds, found {}", frame_shift);
  }

  void Write(std::string_view key, int start, int frames, std::string_view label) {
    const int decimals = frame_shift_ > 0.01F ? 2 : 3;
    output_.Write(fmt::format("{0} 1 {1:.{4}f} {2:.{4}f} {3}\n", key, start * double{frame_shift_},
                              frames * double{frame_shift_}, label, decimals));
  }

  void Commit() { output_.Commit(); }

 private:
  Output output_;
  float frame_shift_;
};

}  // namespace jebena
