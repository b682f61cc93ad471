// Highway compiles this file once per instruction set, and with it the *-inl.h files, which
// therefore have no include guards and no includes of their own.
#include "cudamatrix/cpu/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "base/random.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/growing-buffer.h"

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

#include "cudamatrix/cpu/functors-inl.h"
#include "cudamatrix/cpu/loops-inl.h"
#include "cudamatrix/cpu/segmented-gemm-inl.h"
#include "cudamatrix/cpu/storage-inl.h"
#include "cudamatrix/cpu/transposing-inl.h"
// The rest use those.
#include "cudamatrix/cpu/adamw-inl.h"
#include "cudamatrix/cpu/batch-norm-inl.h"
#include "cudamatrix/cpu/clipping-inl.h"
#include "cudamatrix/cpu/columns-inl.h"
#include "cudamatrix/cpu/copies-inl.h"
#include "cudamatrix/cpu/local-gemm-inl.h"
#include "cudamatrix/cpu/lstm-inl.h"
#include "cudamatrix/cpu/normalization-inl.h"
#include "cudamatrix/cpu/positions-inl.h"
#include "cudamatrix/cpu/softmax-inl.h"
#include "cudamatrix/cpu/sparse-inl.h"
#include "cudamatrix/cpu/windows-inl.h"
// And these use those above.
#include "cudamatrix/cpu/chain-inl.h"
#include "cudamatrix/cpu/denominator-inl.h"
#include "cudamatrix/cpu/self-attention-inl.h"
#include "cudamatrix/cpu/time-convolution-inl.h"

template <class Variant>
bool RunIfHere(const Variant& operation, const Threads& threads) {
  const auto run = [&](const auto& op) HWY_ATTR {
    constexpr bool kIsHere = requires { Run(op, threads); };
    if constexpr (kIsHere) Run(op, threads);
    return kIsHere;
  };
  return std::visit(run, operation);
}

bool RunPrimitive(const op::Primitive& op, const Threads& threads) {
  return RunIfHere(op, threads);
}
bool RunFused(const op::Fused& op, const Threads& threads) { return RunIfHere(op, threads); }

const char* TargetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(RunPrimitive);
HWY_EXPORT(RunFused);
HWY_EXPORT(TargetName);

bool RunKernel(const op::Primitive& op, const Threads& threads) {
  return HWY_DYNAMIC_DISPATCH(RunPrimitive)(op, threads);
}

bool RunKernel(const op::Fused& op, const Threads& threads) {
  return HWY_DYNAMIC_DISPATCH(RunFused)(op, threads);
}

std::string_view InstructionSet() { return HWY_DYNAMIC_DISPATCH(TargetName)(); }

}  // namespace jebena::cpu
#endif
