// A gradient in which the components that ask for it are preconditioned: their sum G becomes
// P_out G P_in, times two scales.
#pragma once

#include <map>

#include "nnet/computer/gradient.h"
#include "train/optimizer/preconditioner.h"

namespace jebena {

class NaturalGradient final : public Gradient, private Preconditioners {
 public:
  // See Preconditioner for the period.
  explicit NaturalGradient(const DeviceNetwork& network, int settled_period = 0);

  void set_learning(Learning learning) { learning_ = learning; }

  Preconditioners* preconditioners() override { return this; }

  // Between one backward pass and the next, these update all estimates with one wait. The first
  // starts their sums on the way to the host; work that is queued before the second overlaps with
  // it. Without them, each estimate waits by itself when it is next needed.
  void SendSums();
  void Learn();

  // Of the estimates. Reading must come before the first backward pass.
  void Sync(StateArchive& archive);

 private:
  void AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum, const Side& in,
                         const Side& out) override;
  CuSubMatrix Ones(int rows) override;
  // Multiplies `scale` by what `sum` still needs.
  void Precondition(const GradientTarget& target, const CuSubMatrix& sum, const CuSubMatrix& scale,
                    const Side& side, Preconditioner::Side which);

  Backend& backend_;
  int settled_period_;
  CuMatrix ones_{backend_};
  // Both by the target's offset in the flat gradient, and the side. An estimate is made on its
  // first use, and then takes its state from a checkpoint, if that had one.
  std::map<int64_t, Preconditioner> estimates_;
  std::map<int64_t, Preconditioner::State> saved_;
  Learning learning_ = Learning::kOn;
};

}  // namespace jebena
