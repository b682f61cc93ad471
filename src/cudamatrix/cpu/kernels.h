#pragma once

#include <string_view>

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// Runs the kernel that was built for this processor's best instruction set. False if there is
// none: GEMMs and functors have files of their own.
bool RunKernel(const op::Primitive& op, const Threads& threads);
bool RunKernel(const op::Fused& op, const Threads& threads);
std::string_view InstructionSet();

}  // namespace jebena::cpu
