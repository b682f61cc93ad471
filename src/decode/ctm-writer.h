// A CTM file: one line `utterance 1 start duration label [confidence]` per segment, in seconds.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "io/output.h"

namespace jebena {

class CtmWriter {
 public:
  // By default there are three decimals, or two if a frame is longer than 10 ms.
  CtmWriter(std::string_view name, float frame_shift, std::optional<int> decimals = std::nullopt)
      : output_(name),
        frame_shift_(frame_shift),
        decimals_(decimals.value_or(frame_shift > 0.01F ? 2 : 3)) {
    Require(frame_shift > 0 && std::isfinite(frame_shift),
            "--frame-shift must be a positive number of seconds, found {}", frame_shift);
    Require(decimals_ >= 0 && decimals_ <= kMaxDecimals, "expected 0 to {} decimals, found {}",
            kMaxDecimals, decimals_);
  }

  void Write(std::string_view key, double start, double frames, std::string_view label,
             std::optional<double> confidence = std::nullopt) {
    output_.Write(fmt::format("{0} 1 {1:.{4}f} {2:.{4}f} {3}", key, start * frame_shift_,
                              frames * frame_shift_, label, decimals_));
    output_.Write(confidence ? fmt::format(" {:.{}f}\n", *confidence, decimals_) : "\n");
  }

  void Commit() { output_.Commit(); }

 private:
  static constexpr int kMaxDecimals = 17;

  Output output_;
  float frame_shift_;
  int decimals_;
};

}  // namespace jebena
