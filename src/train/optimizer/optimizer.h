// What turns gradients into changes of a network's parameters. Training maximises the objective, so
// a step goes along the gradient.
#pragma once

#include "nnet/computer/gradient.h"
#include "train/state-archive.h"

namespace jebena {

// The first pass of backstitch uses the optimizer's estimates, but does not update them.
enum class Learning { kOn, kFrozen };

struct StepOptions {
  // Multiplies the learning rates, as a schedule does.
  float rate = 1;
  // Multiplies the limits of max-change.
  float max_change_scale = 1;
  // Multiplies the change, after clipping. It is negative in the first pass of backstitch.
  float scale = 1;
  // The weight of the L2 term's derivative, before each component's own l2-regularize.
  float l2_scale = 0;
};

class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // The gradient that the next backward pass adds to. Call this once the forward pass
  // is queued, so that work on the host overlaps with it.
  virtual Gradient& BeginStep(Learning learning) = 0;

  // Updates the parameters.
  virtual void Step(const StepOptions& options) = 0;

  // Comes after all else that the step queues, since a download ends a graph. Returns whether the
  // change is finite; if not, it is dropped.
  [[nodiscard]] virtual Future<bool> EndStep() = 0;

  // All that it keeps from one step to the next.
  virtual void Sync(StateScope scope, StateArchive& archive) = 0;

  virtual void LogSummary() const = 0;
};

}  // namespace jebena
