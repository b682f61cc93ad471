// How a plan's matrices lie in memory.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

// Whether one of the step's views may be bf16.
bool AllowsBfloat16(const Dataflow& flow, const Step& step, const View& view);

// Makes bf16 of each matrix whose steps all take that. What the caller sees stays f32, and so does
// a loop, whose errors would add up, and whose GEMMs are too small to gain.
void StoreInBfloat16(const Dataflow& flow, Plan& plan);

// A GPU's GEMMs have operands of one type. So where a layer in bf16 has its output in f32, that
// derivative is rounded once for both of its GEMMs.
void RoundDerivativesOnce(const Dataflow& flow, Plan& plan);

// A GPU's caches need no gaps between rows, and cuDNN takes none.
void PackRows(const Dataflow& flow, Plan& plan);

}  // namespace jebena
