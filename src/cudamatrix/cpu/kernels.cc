// Highway compiles this file once per instruction set, and with it the *-inl.h files, which
// therefore have no include guards and no includes of their own.
#include "cudamatrix/cpu/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <vector>

#include "base/integers.h"
#include "base/random.h"
#include "cudamatrix/cpu/gemm.h"
#include "cudamatrix/cpu/host-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/aligned_allocator.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace jebena::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "cudamatrix/cpu/loops-inl.h"
// The rest use those loops.
#include "cudamatrix/cpu/activation-inl.h"
#include "cudamatrix/cpu/batch-norm-inl.h"
#include "cudamatrix/cpu/clipping-inl.h"
#include "cudamatrix/cpu/columns-inl.h"
#include "cudamatrix/cpu/convolution-inl.h"
#include "cudamatrix/cpu/elementwise-inl.h"
#include "cudamatrix/cpu/gru-inl.h"
#include "cudamatrix/cpu/lstm-inl.h"
#include "cudamatrix/cpu/normalization-inl.h"
#include "cudamatrix/cpu/packed-inl.h"
#include "cudamatrix/cpu/reduction-inl.h"
#include "cudamatrix/cpu/sampling-inl.h"
#include "cudamatrix/cpu/sparse-inl.h"
#include "cudamatrix/cpu/training-inl.h"
#include "cudamatrix/cpu/windows-inl.h"
// And these use those above.
#include "cudamatrix/cpu/chain-inl.h"
#include "cudamatrix/cpu/denominator-inl.h"

void Run(const op::Gemm& op, const Threads& threads) { Gemm(op, threads); }

void RunAny(const Operation& operation, const Threads& threads) {
  std::visit([&](const auto& op) { Run(op, threads); }, operation);
}

const char* TargetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(RunAny);
HWY_EXPORT(TargetName);

void RunKernel(const Operation& operation, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(RunAny)(operation, threads);
}

std::string_view InstructionSet() { return HWY_DYNAMIC_DISPATCH(TargetName)(); }

}  // namespace jebena::cpu
#endif
