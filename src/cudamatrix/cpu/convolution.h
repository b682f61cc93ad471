#pragma once

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// False, with nothing done, if it is no convolution, or one that is best decomposed.
bool RunConvolution(const op::Fused& op, const Threads& threads);

}  // namespace jebena::cpu
