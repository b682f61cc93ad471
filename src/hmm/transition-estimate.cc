#include "hmm/transition-estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/integers.h"

namespace jebena {

void TransitionEstimateOptions::Bind(Options& options) {
  options.Bind("transition-floor", floor, "The least probability of a transition");
  options.Bind("transition-min-count", min_count, "A state with fewer frames stays as it is");
  options.Bind("share-for-pdfs", shared, "Must be false");
}

void TransitionEstimateOptions::Validate() const {
  Require(floor > 0 && floor < 1, "--transition-floor must be above 0 and below 1");
  Require(!shared, "--share-for-pdfs=true is not supported");
}

void NormalizeAndFloor(DoubleVector& counts, double floor) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = std::max(count / total, floor);
}

TransitionModel EstimateTransitions(const TransitionModel& model, const DoubleVector& counts,
                                    const TransitionEstimateOptions& options) {
  constexpr int kRounds = 3;  // Each brings the sum nearer to 1 again.
  Vector log_probs = model.log_probs();
  for (const TransitionModel::Tuple& tuple : model.tuples()) {
    const int first = model.FirstId(tuple);
    const int size = Size(model.StateOf(tuple).transitions);
    DoubleVector probabilities(counts.begin() + first, counts.begin() + first + size);
    const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    if (size == 1 || total == 0 || total < options.min_count) continue;
    for (int round = 0; round < kRounds; ++round) NormalizeAndFloor(probabilities, options.floor);
    for (int i = 0; i < size; ++i)
      log_probs[first + i] = static_cast<float>(std::log(probabilities[i]));
  }
  return {model.topology(), model.tuples(), std::move(log_probs)};
}

}  // namespace jebena
