// Stochastic gradient ascent, with natural gradient, L2, momentum and max-change. Each of those
// last three is a few operations on flat buffers, whatever the number of components.
#pragma once

#include <vector>

#include "train/optimizer/max-change.h"
#include "train/optimizer/natural-gradient.h"
#include "train/optimizer/optimizer.h"

namespace jebena {

struct SgdOptions {
  float momentum = 0;
  float max_param_change = 0;  // 0 for no limit.
  int natural_gradient_period = 0;
};

class Sgd final : public Optimizer {
 public:
  Sgd(const DeviceNetwork& network, const SgdOptions& options);

  Gradient& BeginStep(Learning learning) override;
  void Step(const StepOptions& options) override;
  Future<bool> EndStep() override;
  void Sync(StateScope scope, StateArchive& archive) override;
  void LogSummary() const override { max_change_.LogSummary(); }

 private:
  // A flat buffer of the model, with its state.
  struct Group {
    Group(Backend& backend, const FlatBuffer& model, const FlatBuffer& derivatives,
          const Vector& segment_rates, const Vector& segment_l2);

    // What the values move along.
    [[nodiscard]] const CuSubMatrix& direction() const {
      return velocity.view().empty() ? gradient : velocity.view();
    }

    CuSubMatrix values;
    CuSubMatrix gradient;
    CuSparseMatrix rates;  // From components to chunks.
    CuMatrix l2;           // Per chunk; empty if all are 0.
    CuMatrix velocity;     // Only parameters have one, with momentum.
  };

  Backend& backend_;
  float momentum_;
  NaturalGradient gradient_;
  MaxChange max_change_;
  std::vector<Group> groups_;  // The parameters first.
};

}  // namespace jebena
