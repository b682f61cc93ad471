// Lattice-free MMI. With y the output, w a supervision's weight, and N and D the log sums over the
// numerator's and the denominator's paths:
//
//   LF-MMI          w (N - D)
//   l2              -w l2 |y|^2 / 2
//   out of range    penalises outputs beyond the denominator's limit; it is not reported
//   cross-entropy   of the output NAME-xent, with the numerator's posteriors as targets
#pragma once

#include <string_view>

#include "base/options.h"
#include "chain/objective/chain-targets.h"
#include "chain/objective/denominator.h"
#include "train/objective.h"

namespace jebena {

inline constexpr std::string_view kCrossEntropySuffix = "-xent";

struct ChainOptions {
  void Bind(Options& options);
  void Validate() const;

  float leak = 1e-5F;
  float xent = 0;
  float l2 = 0;
  float out_of_range = 0.01F;
  bool apply_deriv_weights = true;
  float lwf = 0;
  float lwf_denominator = 0;
};

// What outlasts a minibatch.
struct ChainWorkspace {
  ChainOptions options;
  Denominator denominator;
  Numerator numerator;
};

class ChainObjective final : public Objective {
 public:
  // The cross-entropy output, if the options ask for one, is the next in the request.
  ChainObjective(int output, ChainTargets targets, ChainWorkspace& chain)
      : output_(output), targets_(std::move(targets)), chain_(chain) {}

  [[nodiscard]] std::string_view Name() const override { return "log-probability"; }
  // Throws if a row is masked.
  [[nodiscard]] bool HasWeight(const Computer& computer) const override;
  Future<Evaluation> Evaluate(const Computer& computer, uint64_t seed) const override;

 private:
  int output_;
  ChainTargets targets_;
  ChainWorkspace& chain_;
};

}  // namespace jebena
