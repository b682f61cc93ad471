#pragma once

#include <functional>
#include <string_view>

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// The library is chosen by a fixed rule, since timing them at run time would make results vary.
void Multiply(const op::Product& op, const Threads& threads);
std::string_view ProductLibrary();

// Calls `multiply` with each thread's part of the product.
void ShareOut(const op::Product& op, const Threads& threads,
              const std::function<void(const op::Product&)>& multiply);

}  // namespace jebena::cpu
