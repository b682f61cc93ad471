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
#include "cudamatrix/cpu/gemm.h"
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
#include "cudamatrix/cpu/skipping-inl.h"
#include "cudamatrix/cpu/skipping-tdnn-inl.h"
// clang-format on

constexpr bool kIsTuned = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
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
  return kIsTuned && !x.empty() && x.front().view.cols() >= kLeastCols && y.cols() >= kLeastCols &&
         y.rows() >= kTall;
}

CuSubMatrix ColsOf(const TapSet& set, const CuSubMatrix& weights) {
  return weights.Cols(set.first_col, set.taps * set.width);
}

// Of `sparse`, if its zeros are worth skipping in a GEMM with `cols` columns per tap.
std::optional<Sparsity> ZerosToSkip(const CuSubMatrix& sparse, int cols, int taps) {
  constexpr int kLeast = 64;
  if (!kIsTuned || std::min(sparse.rows(), sparse.cols()) < kLeast || !SkippingPays(0, cols, taps))
    return std::nullopt;
  Sparsity sparsity = SparsityOf(sparse);
  if (!SkippingPays(sparsity.density, cols, taps)) return std::nullopt;
  return sparsity;
}

bool IsAllFloat(Arithmetic arithmetic, const TapSet& set, const CuSubMatrix& y) {
  return arithmetic == Arithmetic::kFloat && !y.IsBfloat16() &&
         !set.tiles.front().view.IsBfloat16();
}

Grouping GroupingFor(const std::optional<Sparsity>& zeros) {
  return zeros ? Grouping::kPlain : Grouping::kCheapest;
}

void Apply(const Groups& groups, const std::optional<Sparsity>& zeros, const Taps& taps,
           const Epilogue& epilogue, const Threads& threads) {
  zeros ? ApplyTapsSkipping(groups, *zeros, taps, epilogue, threads)
        : ApplyTaps(groups, taps, epilogue, threads);
}

bool Run(const op::TdnnGemm& op, Arithmetic arithmetic, const Threads& threads) {
  const std::vector<TapSet> sets = TapSetsOf(op.x);
  if (!SavesArithmetic(sets, op.out.rows(), op.weights) && !SavesPasses(op.x, op.out)) return false;
  for (const TapSet& set : sets) {
    const std::optional<Sparsity> zeros =
        IsAllFloat(arithmetic, set, op.out)
            ? ZerosToSkip(set.tiles.front().view, op.out.cols(), set.taps)
            : std::nullopt;
    const WriteMode mode = &set == &sets.front() ? op.mode : WriteMode::kAccumulate;
    Apply(GroupReaders(set, op.out, mode, GroupingFor(zeros)), zeros,
          {ColsOf(set, op.weights), set.width, true, arithmetic},
          {op.bias.empty() ? nullptr : RowData(op.bias), op.applies_relu && &set == &sets.back(),
           op.out, op.x_squares},
          threads);
  }
  return true;
}

bool Run(const op::TdnnGemmBackward& op, Arithmetic arithmetic, const Threads& threads) {
  if (!op.start.copies.empty()) return false;
  const std::vector<TapSet> sets = TapSetsOf(op.x_deriv);
  if (!SavesArithmetic(sets, op.y_deriv.rows(), op.weights) && !SavesPasses(op.x_deriv, op.y_deriv))
    return false;
  std::vector<std::optional<Sparsity> > zeros;
  std::vector<Groups> groups;
  for (const TapSet& set : sets) {
    zeros.push_back(IsAllFloat(arithmetic, set, op.y_deriv)
                        ? ZerosToSkip(op.y_deriv, set.width, set.taps)
                        : std::nullopt);
    std::optional<Groups> grouped = GroupWriters(set, op.y_deriv, GroupingFor(zeros.back()));
    if (!grouped) return false;
    groups.push_back(std::move(*grouped));
  }
  for (int i = 0; i < Size(sets); ++i) {
    Apply(groups[i], zeros[i], {ColsOf(sets[i], op.weights), sets[i].width, false, arithmetic}, {},
          threads);
  }
  return true;
}

void AddGradientInFloat(const op::TdnnGemmGradient& op, const TapSet& set, const Threads& threads) {
  std::optional<Sparsity> zeros = ZerosToSkip(op.y_deriv, set.width, set.taps);
  const bool derivatives_are_sparse = zeros.has_value();
  if (!zeros) zeros = ZerosToSkip(set.tiles.front().view, op.y_deriv.cols(), set.taps);
  if (!zeros && !SavesArithmetic({set}, op.y_deriv.rows(), op.out)) {
    for (const CuTile& tile : set.tiles) Gemm(op.PartOf(tile), threads);
    return;
  }
  const Groups groups = GroupReaders(set, op.y_deriv, WriteMode::kAccumulate, GroupingFor(zeros));
  const CuSubMatrix gradient = ColsOf(set, op.out);
  zeros ? AddTapsGradientSkipping(groups, *zeros, !derivatives_are_sparse, gradient, threads)
        : AddTapsGradient(groups, gradient, Arithmetic::kFloat, threads);
}

bool Run(const op::TdnnGemmGradient& op, Arithmetic arithmetic, const Threads& threads) {
  const std::vector<TapSet> sets = TapSetsOf(op.x);
  const auto is_all_float = [&](const TapSet& set) {
    return IsAllFloat(arithmetic, set, op.y_deriv);
  };
  if (std::ranges::all_of(sets, is_all_float)) {
    for (const TapSet& set : sets) AddGradientInFloat(op, set, threads);
    return true;
  }
  if (!SavesArithmetic(sets, op.y_deriv.rows(), op.out) && !SavesPasses(op.x, op.y_deriv))
    return false;
  for (const TapSet& set : sets) {
    AddTapsGradient(GroupReaders(set, op.y_deriv, WriteMode::kAccumulate, Grouping::kCheapest),
                    ColsOf(set, op.out), arithmetic, threads);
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
