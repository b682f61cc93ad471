// Products whose operands are rounded to bfloat16, and whose sums are float.
#pragma once

#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// Whether this processor, and this build, can do them natively.
bool HasBfloat16Products();
// AMX, with which the library is far ahead of any kernel on vectors.
bool HasMatrixUnit();

void MultiplyInBfloat16(const op::Product& op, Bfloat16Products kind, const Threads& threads);

}  // namespace jebena::cpu
