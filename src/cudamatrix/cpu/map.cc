// Highway compiles this file once per instruction set, as it does kernels.cc. Only the loops over a
// row are compiled for each functor.
#include "cudamatrix/cpu/map.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/map.cc"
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
#include "cudamatrix/cpu/storage-inl.h"

// One row of each operand.
using Inputs = std::array<const float*, Operands::kMost>;

// Finds those rows, of which the columns from `begin` to `end` of a block of `width` are wanted. A
// single value is spread over a row of its own, so that the loops need no cases; that is done again
// only when the value changes.
class InputRow {
 public:
  InputRow(const Operands& operands, int width) : InputRow(operands, width, 0, width) {}
  InputRow(const Operands& operands, int width, int begin, int end)
      : width_(width), begin_(begin), end_(end) {
    for (int i = 0; i < operands.size(); ++i) {
      const CuSubMatrix& view = operands[i].view;
      if (operands[i].is_constant) {
        Spread(i, operands[i].constant);
      } else {
        matrices_[size_++] = {i,           RowAddress(view), view.stride(),
                              view.rows(), view.cols(),      view.IsBfloat16()};
      }
    }
  }

  HWY_INLINE const Inputs& Seek(int row, int first_col = 0) {
    for (const auto& [i, data, stride, rows, cols, is_bfloat16] :
         std::span(matrices_).first(size_)) {
      const ptrdiff_t start = stride * (row < rows  ? row
                                        : rows == 1 ? 0
                                                    : row % rows) +
                              (first_col < cols ? first_col : 0);
      if (is_bfloat16) {
        SeekBfloat16(i, static_cast<const uint16_t*>(data) + start, cols);
        continue;
      }
      const float* values = static_cast<const float*>(data) + start;
      if (cols >= width_) {
        inputs_[i] = values;
      } else if (!own_[i] || std::bit_cast<int>(*values) != std::bit_cast<int>(*inputs_[i])) {
        Spread(i, *values);
      }
    }
    return inputs_;
  }

 private:
  struct Source {
    int operand;
    const void* data;
    ptrdiff_t stride;
    int rows;
    int cols;
    bool is_bfloat16;
  };

  float* OwnRow(int i) {
    if (!own_[i]) own_[i] = hwy::AllocateAligned<float>(std::max(width_, 1));
    if (!own_[i]) throw std::bad_alloc();
    inputs_[i] = own_[i].get();
    return own_[i].get();
  }

  void SeekBfloat16(int i, const uint16_t* values, int cols) {
    PrefetchAhead(values, begin_, end_);
    cols >= width_ ? Widen(OwnRow(i), values, begin_, end_)
                   : Spread(i, std::bit_cast<float>(uint32_t{*values} << kBfloat16Shift));
  }

  void Spread(int i, float value) {
    Map(OwnRow(i), width_, [value](auto d) HWY_ATTR { return hn::Set(d, value); });
  }

  int width_;
  int begin_;
  int end_;
  int size_ = 0;
  std::array<Source, Operands::kMost> matrices_;
  Inputs inputs_{};
  std::array<hwy::AlignedFreeUniquePtr<float[]>, Operands::kMost>
      own_;  // NOLINT(modernize-avoid-c-arrays)
};

// The functors as types.
template <Functor kFunctor>
struct Function;
#define FUNCTOR(name, arity, parameters, body)                           \
  template <>                                                            \
  struct Function<Functor::k##name> {                                    \
    static HWY_INLINE auto Of(auto... x) { return functor::name(x...); } \
  };
#include "cudamatrix/ops/functors.inc"

template <Functor kFunctor>
HWY_INLINE auto Evaluate(const Inputs& in, auto d, int col) {
  return [&]<size_t... kOperand>(std::index_sequence<kOperand...>) HWY_ATTR {
    return Function<kFunctor>::Of(hn::LoadU(d, in[kOperand] + col)...);
  }
  (std::make_index_sequence<InfoOf(kFunctor).arity>());
}

// The lambdas copy the inputs, so that those stay in registers.
template <Functor kFunctor>
void MapRow(float* out, int cols, const Inputs& in) {
  ForEachVector(0, cols, [=](auto d, int col) HWY_ATTR {
    PrefetchStream(in[0] + col);
    PrefetchStream(out + col);
    hn::StoreU(Evaluate<kFunctor>(in, d, col), d, out + col);
  });
}

template <Functor kFunctor>
float SumRow(int cols, const Inputs& in) {
  return SumOver(cols, [=](auto d, int col) HWY_ATTR { return Evaluate<kFunctor>(in, d, col); });
}

// Each functor has a row of `sums`.
template <Functor... kFunctor>
void AddRow(float* sums, size_t stride, int begin, int end, const Inputs& in) {
  // Every other operand tends to be a whole matrix.
  ForEachVector(begin, end, [=](auto d, int col) HWY_ATTR {
    for (int i = 0; i < std::max({InfoOf(kFunctor).arity...}); i += 2) PrefetchStream(in[i] + col);
    float* sum = sums + col;
    for (const auto& term : {Evaluate<kFunctor>(in, d, col)...}) {
      hn::StoreU(hn::Add(term, hn::LoadU(d, sum)), d, sum);
      sum += stride;
    }
  });
}

struct RowLoops {
  using Adder = void (*)(float*, size_t, int, int, const Inputs&);

  void (*map)(float*, int, const Inputs&);
  // Only a summand has these. The last two come second to a sum of kIdentity, and of kMultiply.
  float (*sum)(int, const Inputs&) = nullptr;
  Adder add = nullptr;
  std::array<Adder, 2> add_second{};
};

constexpr std::array kLoops = {
#define FUNCTOR(name, arity, parameters, body) RowLoops{MapRow<Functor::k##name>},
#define SUMMAND(name, arity, parameters, body)            \
  RowLoops{MapRow<Functor::k##name>,                      \
           SumRow<Functor::k##name>,                      \
           AddRow<Functor::k##name>,                      \
           {AddRow<Functor::kIdentity, Functor::k##name>, \
            AddRow<Functor::kMultiply, Functor::k##name>}},
#include "cudamatrix/ops/functors.inc"
};

const RowLoops& LoopsFor(Functor functor) { return kLoops[static_cast<size_t>(functor)]; }

void MapRows(const op::Map& op, const Threads& threads) {
  const int width = op.BlockWidth();
  const auto map = LoopsFor(op.functor).map;
  threads.Split(op.out.rows(), 1, op.out.cols(), [&](int begin, int end) HWY_ATTR {
    InputRow in(op.in, width);
    const int cols = op.out.cols();
    const FloatRows results(op.out, 0, cols);
    for (int row = begin; row < end; results.Finish(row++)) {
      float* out = results.ToWrite(row);
      for (int col = 0; col < cols; col += width) map(out + col, width, in.Seek(row, col));
    }
  });
}

void SumRows(const op::RowSums& op, const Threads& threads) {
  const int cols = op.in[0].view.cols();
  const auto sum = LoopsFor(op.functor).sum;
  threads.Split(op.out.rows(), 1, cols, [&](int begin, int end) HWY_ATTR {
    InputRow in(op.in, cols);
    for (int row = begin; row < end; ++row) {
      float& out = *RowData(op.out, row);
      out = sum(cols, in.Seek(row)) + (op.mode == WriteMode::kAccumulate ? out : 0);
    }
  });
}

// Threads split the columns, so their number does not change the order of any sum. Each band of
// rows is summed by itself first, which loses fewer digits.
void SumColumns(const op::ColumnSums& op, const Threads& threads) {
  constexpr int kBand = 32;
  const int rows = op.in[0].view.rows();
  const int count = op.second_out.empty() ? 1 : 2;
  const std::array outs = {op.out, op.second_out};
  const auto add =
      count == 1 ? LoopsFor(op.functor).add
                 : LoopsFor(op.second_functor).add_second[op.functor == Functor::kIdentity ? 0 : 1];
  const size_t stride = RoundUp(op.out.cols(), kCacheLineFloats);
  const HostBuffer memory(sizeof(float) * count * stride);
  auto* const bands = static_cast<float*>(memory.data());
  threads.Split(op.out.cols(), kCacheLineFloats, rows, [&](int begin, int end) HWY_ATTR {
    InputRow input(op.in, op.out.cols(), begin, end);
    for (int top = 0; top == 0 || top < rows; top += kBand) {
      for (int k = 0; k < count; ++k)
        std::fill(&bands[k * stride] + begin, &bands[k * stride] + end, 0.0F);
      for (int row = top; row < std::min(top + kBand, rows); ++row) {
        if (!op.valid.empty() && *RowData(op.valid, row) == 0) continue;
        add(bands, stride, begin, end, input.Seek(row));
      }
      const bool overwrites = top == 0 && op.mode == WriteMode::kOverwrite;
      for (int k = 0; k < count; ++k) {
        if (overwrites) std::fill(RowData(outs[k]) + begin, RowData(outs[k]) + end, 0.0F);
        AddRow<Functor::kIdentity>(RowData(outs[k]), 0, begin, end, {&bands[k * stride]});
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
HWY_EXPORT(SumColumns);

void RunMap(const op::Map& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(MapRows)(op, threads);
}

void RunRowSums(const op::RowSums& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(SumRows)(op, threads);
}

void RunColumnSums(const op::ColumnSums& op, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(SumColumns)(op, threads);
}

}  // namespace jebena::cpu
#endif
