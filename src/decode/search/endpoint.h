// Decides where an utterance ends within a stream: when any rule holds for the best path so far.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/options.h"
#include "decode/search/decoder.h"

namespace jebena {

struct EndpointOptions {
  // Times are in seconds.
  struct Rule {
    bool needs_speech;
    float min_trailing_silence;
    float max_relative_cost = kInfiniteCost;  // Of ending there.
    float min_length = 0;
  };

  void Bind(Options& options);

  std::string silence_phones;
  std::array<Rule, 5> rules = {
      {{false, 5}, {true, 0.5, 2}, {true, 1, 8}, {true, 2}, {false, 0, kInfiniteCost, 20}}};
};

class EndpointDetector {
 public:
  // Throws unless there are silence phones.
  EndpointDetector(const EndpointOptions& options, const TransitionModel& model, float frame_shift);

  [[nodiscard]] bool IsSilence(int id) const { return is_silence_[id]; }
  [[nodiscard]] bool HasEnded(const Decoder& decoder) const;

 private:
  EndpointOptions options_;
  float frame_shift_;
  std::vector<bool> is_silence_;  // By transition id.
};

}  // namespace jebena
