#pragma once

#include <string_view>

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// Runs the kernel that was built for this processor's best instruction set.
void RunKernel(const Operation& operation, const Threads& threads);
std::string_view InstructionSet();

}  // namespace jebena::cpu
