// Highway compiles this file once per instruction set, as it does kernels.cc. Only the loops over a
// row are compiled for each functor.
#include "cudamatrix/cpu/map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <type_traits>
#include <utility>

#include "cudamatrix/cpu/host-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/map.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace jebena::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "cudamatrix/cpu/functors-inl.h"
#include "cudamatrix/cpu/loops-inl.h"

// One row of an operand. A single value is a vector full of it, whose `col_mask` is 0.
struct Input {
  HWY_INLINE auto Load(auto d, int col) const { return hn::LoadU(d, values + (col & col_mask)); }

  const float* values;
  int col_mask;
};

// Points at one row of each operand, and holds what is broadcast.
class InputRow {
 public:
  void Bind(const Operands& operands) {
    for (int i = 0; i < operands.size(); ++i) {
      const CuSubMatrix& view = operands[i].view;
      if (operands[i].is_constant) {
        Broadcast(i, operands[i].constant);
      } else {
        matrices_[size_++] = {i, RowData(view), view.stride(), view.rows(), view.cols()};
      }
    }
  }

  HWY_INLINE const Input* Seek(int row, int first_col = 0) {
    for (const auto& [i, data, stride, rows, cols] : std::span(matrices_).first(size_)) {
      const float* values = data + stride * (row < rows ? row : rows == 1 ? 0 : row % rows);
      inputs_[i] = {values + (first_col < cols ? first_col : 0), ~0};
      if (cols == 1) Broadcast(i, *values);
    }
    return inputs_.data();
  }

 private:
  struct Source {
    int operand;
    const float* data;
    ptrdiff_t stride;
    int rows;
    int cols;
  };

  HWY_INLINE void Broadcast(int i, float value) {
    hn::StoreU(hn::Set(Whole(), value), Whole(), vectors_[i].data());
    inputs_[i] = {vectors_[i].data(), 0};
  }

  int size_ = 0;
  std::array<Source, Operands::kMost> matrices_;
  std::array<Input, Operands::kMost> inputs_;
  alignas(HWY_MAX_BYTES) std::array<std::array<float, HWY_MAX_BYTES / 4>, Operands::kMost> vectors_;
};

// So many rows are summed in registers.
constexpr int kBand = 8;
using Band = std::array<const Input*, kBand>;

struct RowLoops {
  void (*map)(float* out, int cols, const Input* in);
  // Only a summand has these.
  float (*sum)(int cols, const Input* in) = nullptr;
  void (*add_band)(float* out, int begin, int end, const Band& rows, int count) = nullptr;
};

template <class Function, size_t... kOperand>
struct LoopsOf {
  static void MapRow(float* out, int cols, const Input* in) {
    const std::array inputs = {in[kOperand]...};  // A copy, which stays in registers.
    ForEachVector(0, cols, [=](auto d, int col) HWY_ATTR {
      hn::StoreU(Function::Of(inputs[kOperand].Load(d, col)...), d, out + col);
    });
  }

  static float SumRow(int cols, const Input* in) {
    return SumOver(
        cols, [=](auto d, int col) HWY_ATTR { return Function::Of(in[kOperand].Load(d, col)...); });
  }

  // A whole band is unrolled, so that the processor prefetches each of its rows.
  static void AddBand(float* out, int begin, int end, const Band& rows, int count) {
    std::array<std::array<Input, sizeof...(kOperand)>, kBand> in{};
    for (int i = 0; i < count; ++i) in[i] = {rows[i][kOperand]...};
    const auto add = [&](auto height) HWY_ATTR {
      ForEachVector(begin, end, [&](auto d, int col) HWY_ATTR {
        auto sum = hn::Zero(d);
        for (int i = 0; i < height; ++i)
          sum = hn::Add(sum, Function::Of(in[i][kOperand].Load(d, col)...));
        hn::StoreU(hn::Add(sum, hn::LoadU(d, out + col)), d, out + col);
      });
    };
    count == kBand ? add(std::integral_constant<int, kBand>()) : add(count);
  }
};

template <class Function, bool kIsSummand, size_t... kOperand>
constexpr RowLoops MakeLoops(std::index_sequence<kOperand...> /*operands*/) {
  using Loops = LoopsOf<Function, kOperand...>;
  if constexpr (kIsSummand) return {Loops::MapRow, Loops::SumRow, Loops::AddBand};
  return {Loops::MapRow};
}

#define FUNCTOR(name, arity, parameters, body)                           \
  struct name##Function {                                                \
    static HWY_INLINE auto Of(auto... x) { return functor::name(x...); } \
  };
#include "cudamatrix/ops/functors.inc"

constexpr std::array kLoops = {
#define FUNCTOR(name, arity, parameters, body) \
  MakeLoops<name##Function, InfoOf(Functor::k##name).is_summand>(std::make_index_sequence<arity>()),
#include "cudamatrix/ops/functors.inc"
};

const RowLoops& LoopsFor(Functor functor) { return kLoops[static_cast<size_t>(functor)]; }

void MapRows(const op::Map& op, const Threads& threads) {
  const int width = op.BlockWidth();
  const auto map = LoopsFor(op.functor).map;
  threads.Split(op.out.rows(), 1, op.out.cols(), [&](int begin, int end) HWY_ATTR {
    InputRow in;
    in.Bind(op.in);
    const int cols = op.out.cols();
    float* out = RowData(op.out, begin);
    for (int row = begin; row < end; ++row, out += op.out.stride()) {
      for (int col = 0; col < cols; col += width) map(out + col, width, in.Seek(row, col));
    }
  });
}

void SumRows(const op::RowSums& op, const Threads& threads) {
  const int cols = op.in[0].view.cols();
  const auto sum = LoopsFor(op.functor).sum;
  threads.Split(op.out.rows(), 1, cols, [&](int begin, int end) HWY_ATTR {
    InputRow in;
    in.Bind(op.in);
    for (int row = begin; row < end; ++row) {
      float& out = *RowData(op.out, row);
      out = sum(cols, in.Seek(row)) + (op.mode == WriteMode::kAccumulate ? out : 0);
    }
  });
}

// Threads split the columns, so their number does not change the order of any sum.
void SumBands(const op::ColumnSums& op, const Threads& threads) {
  const int rows = op.in[0].view.rows();
  const std::array sums = {std::pair(op.functor, op.out),
                           std::pair(op.second_functor, op.second_out)};
  threads.Split(op.out.cols(), kCacheLineFloats, rows, [&](int begin, int end) HWY_ATTR {
    for (const auto& [functor, out] : sums) {
      if (out.empty() || op.mode == WriteMode::kAccumulate) continue;
      std::fill(RowData(out) + begin, RowData(out) + end, 0.0F);
    }
    std::array<InputRow, kBand> inputs;
    for (InputRow& input : inputs) input.Bind(op.in);
    for (int row = 0; row < rows;) {
      Band band;
      int count = 0;
      for (; row < rows && count < kBand; ++row) {
        if (!op.valid.empty() && *RowData(op.valid, row) == 0) continue;
        band[count] = inputs[count].Seek(row);
        ++count;
      }
      for (const auto& [functor, out] : sums) {
        if (!out.empty()) LoopsFor(functor).add_band(RowData(out), begin, end, band, count);
      }
    }
  });
}

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(MapRows);
HWY_EXPORT(SumRows);
HWY_EXPORT(SumBands);

void RunMap(const op::Map& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(MapRows)(op, threads);
}

void RunRowSums(const op::RowSums& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(SumRows)(op, threads);
}

void RunColumnSums(const op::ColumnSums& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(SumBands)(op, threads);
}

}  // namespace jebena::cpu
#endif
