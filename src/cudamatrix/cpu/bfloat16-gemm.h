// GEMMs whose operands are rounded to bfloat16, and whose sums are float.
#pragma once

#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// Whether this processor, and this build, can do them natively.
bool HasBfloat16Gemm();
// AMX, with which the library is far ahead of any kernel on vectors.
bool HasAmx();

void GemmInBfloat16(op::Gemm op, Bfloat16Gemm kind, const Threads& threads);

}  // namespace jebena::cpu
