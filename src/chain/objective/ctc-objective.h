// Connectionist temporal classification (Graves et al., 2006): the log of the probability of all
// sequences of outputs that become the labels once repeats are merged and blanks removed. That is
// LF-MMI's numerator, on the log-softmax of the output.
#pragma once

#include <span>

#include "chain/objective/chain-targets.h"
#include "train/objective.h"

namespace jebena {

// The acceptor of those sequences, as a flat-start Supervision has it.
Wfst CtcGraph(std::span<const int> labels, int blank);

class CtcObjective final : public Objective {
 public:
  CtcObjective(int output, ChainTargets targets, Numerator& numerator)
      : output_(output), targets_(std::move(targets)), numerator_(numerator) {}

  [[nodiscard]] std::string_view Name() const override { return "log-probability"; }
  // Throws if a row is masked.
  [[nodiscard]] bool HasWeight(const Computer& computer) const override;
  // A sequence that is too short for its labels is left out, with a warning.
  Future<Evaluation> Evaluate(const Computer& computer, uint64_t seed) const override;

 private:
  int output_;
  ChainTargets targets_;
  Numerator& numerator_;
};

}  // namespace jebena
