// Tells of audio whose sample rate is too low for the features.
#pragma once

#include <set>
#include <string_view>

#include "base/log.h"
#include "base/text.h"

namespace jebena {

class BandCheck {
 public:
  explicit BandCheck(double feature_rate) : feature_rate_(feature_rate) {}

  // Once for each rate, as a whole corpus may have it.
  void WarnIfNarrow(std::string_view key, int rate) {
    constexpr double kNearlyTheRate = 0.85;
    if (rate >= kNearlyTheRate * feature_rate_ || !low_rates_.insert(rate).second) return;
    Warn(
        "Key {}: the audio is sampled at {} Hz, so it lacks the upper band of features at {} Hz; "
        "further files at that rate are not named",
        Quote(key), rate, feature_rate_);
  }

 private:
  double feature_rate_;
  std::set<int> low_rates_;
};

}  // namespace jebena
