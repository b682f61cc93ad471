// Transition probabilities by maximum likelihood, from how often alignments take each transition.
#pragma once

#include "base/options.h"
#include "hmm/transition-model.h"

namespace jebena {

struct TransitionEstimateOptions {
  void Bind(Options& options);
  void Validate() const;

  float floor = 0.01F;
  float min_count = 5;
  bool shared = false;
};

// `counts` has one element per id, after an unused one.
TransitionModel EstimateTransitions(const TransitionModel& model, const DoubleVector& counts,
                                    const TransitionEstimateOptions& options);

// Scales `counts`, which are not all 0, to a sum of 1, and then raises each to `floor`.
void NormalizeAndFloor(DoubleVector& counts, double floor);

}  // namespace jebena
