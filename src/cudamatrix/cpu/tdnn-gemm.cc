// Highway compiles this file once per instruction set, as it does kernels.cc.
#include "cudamatrix/cpu/tdnn-gemm.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/tap-groups.h"
#include "cudamatrix/growing-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/tdnn-gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace jebena::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR
bool RunAny(const op::Fused& /*op*/, Arithmetic /*arithmetic*/, const Threads& /*threads*/) {
  return false;
}
#else

// clang-format off
#include "cudamatrix/cpu/loops-inl.h"
#include "cudamatrix/cpu/storage-inl.h"
#include "cudamatrix/cpu/arithmetic-inl.h"
#include "cudamatrix/cpu/prefetcher-inl.h"
#include "cudamatrix/cpu/panels-inl.h"
#include "cudamatrix/cpu/winograd-transforms-inl.h"
#include "cudamatrix/cpu/pieces-inl.h"
#include "cudamatrix/cpu/transposing-inl.h"
#include "cudamatrix/cpu/winograd-gradient-inl.h"
#include "cudamatrix/cpu/winograd-inl.h"
// clang-format on

constexpr int kLeastRows = 24;
constexpr int kLeastCols = 16;

bool SavesArithmetic(const std::vector<TapSet>& sets, int rows, const CuSubMatrix& weights) {
  return rows >= kLeastRows && weights.rows() >= kLeastCols &&
         std::any_of(sets.begin(), sets.end(),
                     [](const TapSet& set) { return set.taps > 1 && set.width >= kLeastCols; });
}

// With one tap our kernel is no faster than the library's, but it needs no pass for the bias or the
// ReLU, and can keep its packed weights. That has been measured with AVX2 and AVX-512.
bool SavesPasses(CuTiledMatrix x, const CuSubMatrix& y) {
  return HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !x.empty() &&
         x.front().view.cols() >= kLeastCols && y.cols() >= kLeastCols && y.rows() >= kTall;
}

CuSubMatrix ColsOf(const TapSet& set, const CuSubMatrix& weights) {
  return weights.Cols(set.first_col, set.taps * set.width);
}

bool Run(const op::TdnnGemm& op, Arithmetic arithmetic, const Threads& threads) {
  const std::vector<TapSet> sets = TapSetsOf(op.x);
  if (!SavesArithmetic(sets, op.out.rows(), op.weights) && !SavesPasses(op.x, op.out)) return false;
  for (const TapSet& set : sets) {
    ApplyTaps(GroupReaders(set, op.out, &set == &sets.front() ? op.mode : WriteMode::kAccumulate),
              {ColsOf(set, op.weights), set.width, true, arithmetic},
              {op.bias.empty() ? nullptr : RowData(op.bias),
               op.applies_relu && &set == &sets.back(), op.out, op.x_squares},
              threads);
  }
  return true;
}

bool Run(const op::TdnnGemmBackward& op, Arithmetic arithmetic, const Threads& threads) {
  if (!op.start.copies.empty()) return false;
  const std::vector<TapSet> sets = TapSetsOf(op.x_deriv);
  if (!SavesArithmetic(sets, op.y_deriv.rows(), op.weights) && !SavesPasses(op.x_deriv, op.y_deriv))
    return false;
  std::vector<Groups> groups;
  for (const TapSet& set : sets) {
    std::optional<Groups> grouped = GroupWriters(set, op.y_deriv);
    if (!grouped) return false;
    groups.push_back(std::move(*grouped));
  }
  for (int i = 0; i < Size(sets); ++i) {
    ApplyTaps(groups[i], {ColsOf(sets[i], op.weights), sets[i].width, false, arithmetic}, {},
              threads);
  }
  return true;
}

bool Run(const op::TdnnGemmGradient& op, Arithmetic arithmetic, const Threads& threads) {
  const std::vector<TapSet> sets = TapSetsOf(op.x);
  const bool rounds = arithmetic != Arithmetic::kFloat || op.y_deriv.IsBfloat16() ||
                      (!op.x.empty() && op.x.front().view.IsBfloat16());
  const bool saves_rounding = rounds && SavesPasses(op.x, op.y_deriv);
  if (!SavesArithmetic(sets, op.y_deriv.rows(), op.out) && !saves_rounding) return false;
  for (const TapSet& set : sets) {
    AddTapsGradient(GroupReaders(set, op.y_deriv, WriteMode::kAccumulate), ColsOf(set, op.out),
                    arithmetic, threads);
  }
  return true;
}

bool RunAny(const op::Fused& fused, Arithmetic arithmetic, const Threads& threads) {
  const auto run = [&](const auto& op) {
    if constexpr (requires { Run(op, arithmetic, threads); }) return Run(op, arithmetic, threads);
    return false;
  };
  return std::visit(run, fused);
}
#endif

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(RunAny);

bool RunTdnnGemm(const op::Fused& op, Arithmetic arithmetic, const Threads& threads) {
  return HWY_DYNAMIC_DISPATCH(RunAny)(op, arithmetic, threads);
}

}  // namespace jebena::cpu
#endif
