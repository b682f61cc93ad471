// Rewrites of a plan that save passes over memory, or memory itself, and change results by rounding
// at most. They touch only steps that take a whole matrix, and so nothing within a loop.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

// A GEMM rectifies its result. Batch-norm takes over the dropout and the bypass that follow it,
// and backward that dropout and the ReLU below. An output is its source's own matrix.
void Fuse(const Dataflow& flow, Plan& plan);

// Batch-norm's input lives until the backward pass anyway, so its output need not: it is made
// again.
void Rematerialize(const Dataflow& flow, Plan& plan);

}  // namespace jebena
