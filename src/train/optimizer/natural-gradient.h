// A gradient in which the components that ask for it are preconditioned: their sum G = D'X, over
// the rows of output derivative and input, becomes P_out G P_in, times two scales.
#pragma once

#include <map>
#include <optional>

#include "nnet/computer/gradient.h"
#include "train/optimizer/estimate-update.h"

namespace jebena {

class NaturalGradient final : public Gradient, private Preconditioners {
 public:
  // See Preconditioner for the period.
  explicit NaturalGradient(const DeviceNetwork& network, int settled_period = 0);

  void set_learning(Learning learning) { learning_ = learning; }

  Preconditioners* preconditioners() override { return this; }

  // Between one backward pass and the next, these update all estimates with one wait. The first
  // starts their sums on the way to the host; work that is queued before the second overlaps with
  // it. Without them, each estimate waits by itself when it is next needed; but the first must be
  // followed by the second.
  void SendSums();
  void UpdateEstimates();

  // Of the estimates. Reading must come before the first backward pass.
  void Sync(StateArchive& archive);

 private:
  void AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum, const Side& in,
                         const Side& out) override;
  void AddOuterProducts(const GradientTarget& target, std::span<const GradientCall> calls,
                        const TwoSidedPreconditioning& settings, Precision precision) override;
  // Begins a use of the estimate for that side. Null if it has one column, and so needs none.
  Preconditioner* Begin(const GradientTarget& target, Preconditioner::Side side,
                        const Preconditioning& settings, std::span<const RowBatch> rows);

  Backend& backend_;
  int settled_period_;
  // Both by the target's offset in the flat gradient, and the side. An estimate is made on its
  // first use, and then takes its state from a checkpoint, if that had one.
  std::map<int64_t, Preconditioner> estimates_;
  std::map<int64_t, Preconditioner::State> saved_;
  Learning learning_ = Learning::kOn;
  std::optional<EstimateUpdate> update_;  // That has been sent.
};

}  // namespace jebena
