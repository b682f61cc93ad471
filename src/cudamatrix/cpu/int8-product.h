// Spliced products in 8-bit integers, for frozen weights.
#pragma once

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/ops/spliced.h"

namespace jebena::cpu {

// Whether this processor has the instructions.
bool HasInt8Products();

// False leaves it to be done in float. That depends on the layer, never on the number of rows.
bool MultiplyInInt8(const op::SplicedProduct& op, const Threads& threads);

}  // namespace jebena::cpu
