#pragma once

#include <string_view>

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operations.h"

namespace jebena::cpu {

// The library is chosen by a fixed rule, since timing them at run time would make results vary.
void Multiply(const op::Product& op, const Threads& threads);
std::string_view ProductLibrary();

}  // namespace jebena::cpu
