#include "train/objective-log.h"

#include <algorithm>

#include "base/log.h"

namespace jebena {

void ObjectiveLog::Add(const std::string& output, int64_t minibatch, const Score& score) {
  Scores& scores = outputs_[output];
  const int64_t interval_number = minibatch / print_interval_;
  if (interval_number != scores.interval_number && scores.interval.weight != 0) {
    const int64_t first = scores.interval_number * print_interval_;
    Log("Average objective function for '{}' for minibatches {}-{} is {} over {:g} frames.", output,
        first, first + print_interval_ - 1, scores.interval.Describe(), scores.interval.weight);
    scores.interval = {};
  }
  scores.interval_number = interval_number;
  scores.interval += score;
  scores.overall += score;
}

void ObjectiveLog::PrintTotalStats() const {
  for (const auto& [output, scores] : outputs_) {
    Log("Overall average objective function for '{}' is {} over {:g} frames.", output,
        scores.overall.Describe(), scores.overall.weight);
    Log("[this line is to be parsed by a script:] log-prob-per-frame={:g}", scores.overall.Mean());
  }
}

bool ObjectiveLog::HasWeight() const {
  return std::ranges::any_of(outputs_,
                             [](const auto& output) { return output.second.overall.weight != 0; });
}

}  // namespace jebena
