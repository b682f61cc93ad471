#pragma once

#include <functional>
#include <string_view>

#include "cudamatrix/cpu/threads.h"
#include "cudamatrix/operation.h"

namespace jebena::cpu {

// The library is chosen by a fixed rule, since timing them at run time would make results vary.
void Gemm(const op::Gemm& op, const Threads& threads);
std::string_view GemmLibrary();

// Calls `multiply` with each thread's part of the GEMM.
void SplitGemm(const op::Gemm& op, const Threads& threads,
               const std::function<void(const op::Gemm&)>& multiply);

}  // namespace jebena::cpu
