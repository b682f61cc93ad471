// A gradient in which the components that ask for it are preconditioned: their sum G becomes
// P_out G P_in, times two scales. The estimates start afresh with each run.
#pragma once

#include <map>
#include <tuple>

#include "nnet/computer/gradient.h"
#include "train/optimizer/preconditioner.h"

namespace jebena {

class NaturalGradient final : public Gradient, private Preconditioners {
 public:
  explicit NaturalGradient(const DeviceNetwork& network);

  void set_learning(Learning learning) { learning_ = learning; }

  Preconditioners* preconditioners() override { return this; }

  // Between one backward pass and the next, these update all estimates with one wait. The first
  // starts their sums on the way to the host; work that is queued before the second overlaps with
  // it. Without them, each estimate waits by itself when it is next needed.
  void SendSums();
  void Learn();

 private:
  void AddPreconditioned(const GradientTarget& target, const CuSubMatrix& sum, const Side& in,
                         const Side& out) override;
  CuSubMatrix Ones(int rows) override;
  // Multiplies `scale` by what `sum` still needs.
  void Precondition(const GradientTarget& target, const CuSubMatrix& sum, const CuSubMatrix& scale,
                    const Side& side, Preconditioner::Side which);

  Backend& backend_;
  CuMatrix ones_{backend_};
  // By the target's place in memory.
  std::map<std::tuple<const Buffer*, size_t, Preconditioner::Side>, Preconditioner> estimates_;
  Learning learning_ = Learning::kOn;
};

}  // namespace jebena
