// What the transitions of an HMM cost in a graph.
#pragma once

#include "hmm/transition-model.h"

namespace jebena {

// With q the probability of a state's self-loop, that costs -self_loop ln q, and another transition
// of probability p costs -self_loop ln(1 - q) - transition ln(p / (1 - q)).
struct TransitionScales {
  // Throws, in terms of the options, unless both are finite and not negative.
  void Validate() const;

  float transition = 1;
  float self_loop = 1;
};

// Those of a decoding graph. Only a chain model's self-loops count in full.
inline TransitionScales DefaultScales(const TransitionModel& model) {
  return {.self_loop = model.topology().HasSelfLoopClasses() ? 1 : 0.1F};
}

// The transitions of one tuple, which is an HMM state with its pdfs.
class TransitionState {
 public:
  static constexpr int kNoLoop = -1;

  TransitionState(const TransitionModel& model, int tuple)
      : TransitionState(model, model.tuples()[tuple]) {}
  TransitionState(const TransitionModel& model, const TransitionModel::Tuple& tuple);

  [[nodiscard]] int first_id() const { return first_id_; }
  [[nodiscard]] int loop_id() const { return loop_id_; }

  // Costs stay finite, so that a scale of 0 cancels them.
  [[nodiscard]] float Cost(int id) const;
  [[nodiscard]] float NonSelfLoopCost() const;

 private:
  const TransitionModel& model_;
  int first_id_;
  int loop_id_ = kNoLoop;
};

// The scaled cost of each transition id, after a 0 for epsilon.
Vector TransitionCosts(const TransitionModel& model, const TransitionScales& scales);

}  // namespace jebena
