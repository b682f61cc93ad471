// TDNN GEMMs by Winograd's algorithm, on a kernel of our own: a library would need the transformed
// rows in memory, and would pack the weights anew at every call.
#pragma once

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// Of the multiplications. Transforms and sums are always in float. Rows are rounded after the
// transform has mixed them, so in bf16 a frame's error depends on its neighbours in the chunk.
enum class Arithmetic { kFloat, kBfloat16, kEmulatedBfloat16 };

// False for any other operation, and if the library is the faster way, tile by tile. That depends
// on the shapes and the instruction set alone.
bool RunTdnnGemm(const op::Fused& op, Arithmetic arithmetic, const Threads& threads);

}  // namespace jebena::cpu
