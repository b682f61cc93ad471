// Rewrites of a plan that save passes over memory, or memory itself, and change results by rounding
// at most.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

// The action of step `now`. Null if it is of another kind, or of a component with another role.
template <class Action>
Action* ActionAt(const Dataflow& flow, Plan& plan, int now,
                 std::optional<FusionRole> role = std::nullopt) {
  if (now >= Size(plan.steps)) return nullptr;
  auto* action = std::get_if<Action>(&plan.steps[now].action);
  if (action == nullptr || !role) return action;
  return flow[plan.steps[now].vertex].component->GetTraits().fusion == *role ? action : nullptr;
}

inline bool ZeroesPaddedRows(const Plan& plan, int now, const View& view) {
  if (now >= Size(plan.steps)) return false;
  const auto* zeroing = std::get_if<step::ZeroPaddedRows>(&plan.steps[now].action);
  return zeroing != nullptr && zeroing->out == view;
}

// On the CPU, ReLU is fused into the GEMM before it. Dropout and the bypass connection are fused
// into batch-norm, and so are, backward, that dropout and the ReLU below. An output is its source's
// own matrix. None of this happens within a loop.
void Fuse(const Dataflow& flow, Plan& plan, const PlanOptions& options);

// A ReLU whose output only batch-norm needs is not stored: batch-norm applies it as it reads.
void FuseReluIntoBatchNorm(const Dataflow& flow, Plan& plan);

// Backward, the copy down a bypass connection waits for the GEMM that adds to it, which can then
// take it as an addend.
void DelayBypasses(const Dataflow& flow, Plan& plan);

// Labels go to the log-softmax as they are, and its derivative takes the place of its output.
void KeepDerivativesSparse(const Dataflow& flow, Plan& plan, std::span<const int> outputs);

// A gradient that is only sums over rows is taken by the backward steps, so that what they read
// need not outlive them.
void SumGradientsBackward(const Dataflow& flow, Plan& plan);

// Batch-norm's input lives until the backward pass anyway, so its output need not: it is
// recomputed.
void Rematerialize(const Dataflow& flow, Plan& plan);

// The forward pass is cut into segments, and only what crosses a cut outlives its segment. The
// backward pass runs each segment again just before it needs that one's values.
void KeepOnlyCheckpoints(const Dataflow& flow, Plan& plan);

}  // namespace jebena
