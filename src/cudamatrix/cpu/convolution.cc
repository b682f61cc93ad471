// Highway compiles this file once per instruction set, as it does kernels.cc.
#include "cudamatrix/cpu/convolution.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/tap-groups.h"
#include "cudamatrix/growing-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/convolution.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace jebena::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// clang-format off
#include "cudamatrix/cpu/loops-inl.h"
#include "cudamatrix/cpu/prefetcher-inl.h"
#include "cudamatrix/cpu/winograd-transforms-inl.h"
#include "cudamatrix/cpu/segmented-gemm-inl.h"
#include "cudamatrix/cpu/local-gemm-inl.h"
#include "cudamatrix/cpu/transposing-inl.h"
#include "cudamatrix/cpu/convolution-inl.h"
#include "cudamatrix/cpu/winograd-convolution-inl.h"
// clang-format on

bool RunIfConvolution(const op::Fused& fused, const Threads& threads) {
  const auto run = [&](const auto& op) {
    if constexpr (requires { Run(op, threads); }) return Run(op, threads);
    return false;
  };
  return std::visit(run, fused);
}

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(RunIfConvolution);

bool RunConvolution(const op::Fused& op, const Threads& threads) {
  return HWY_DYNAMIC_DISPATCH(RunIfConvolution)(op, threads);
}

}  // namespace jebena::cpu
#endif
