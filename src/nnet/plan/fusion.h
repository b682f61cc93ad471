// Rewrites of a plan that save passes over memory, or memory itself, and change results by rounding
// at most.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

// ReLU is fused into the GEMM before it, if that can take it. Dropout and the bypass connection are
// fused into batch-norm, and so are, backward, that dropout and the ReLU below. An output is its
// source's own matrix. None of this happens within a loop.
void Fuse(const Dataflow& flow, Plan& plan, bool gemms_apply_relu);

// A ReLU whose output only batch-norm needs is not stored: batch-norm applies it as it reads.
void RectifyInBatchNorm(const Dataflow& flow, Plan& plan);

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
