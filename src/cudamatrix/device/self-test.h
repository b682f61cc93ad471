#pragma once

#include "cudamatrix/backend.h"

namespace jebena {

// Runs a GEMM, a random fill and two reductions, and throws unless they give what plain loops
// give. It is for the CPU, which the other devices are compared with.
void SelfTest(Backend& backend);

}  // namespace jebena
