// TDNN GEMMs in 8-bit integers, for frozen weights.
#pragma once

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/ops/tdnn.h"

namespace jebena::cpu {

// Whether this processor has the instructions.
bool HasInt8Gemm();

// False leaves it to be done in float. That depends on the layer, never on the number of rows.
bool GemmInInt8(const op::TdnnGemm& op, const Threads& threads);

}  // namespace jebena::cpu
