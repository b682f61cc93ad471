// Launches the kernels in kernels/, whose arguments come in the same order as here.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <string_view>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/gpu/gpu-backend.h"

namespace jebena::gpu {

// What a kernel's threads cover, and how they split it.
struct Grid {
  int rows;
  int cols;
  int64_t groups;
  LaunchOrder order = LaunchOrder::kSerial;
};

inline Grid EachElement(int rows, int cols) {
  return {rows, cols, int64_t{CeilDivide(rows, kBand)} * CeilDivide(cols, kLanes)};
}
inline Grid EachElement(const CuSubMatrix& matrix) {
  return EachElement(matrix.rows(), matrix.cols());
}

inline Grid EachRow(int rows, int cols) { return {rows, cols, CeilDivide(rows, kBand)}; }
inline Grid EachRow(const CuSubMatrix& matrix) { return EachRow(matrix.rows(), matrix.cols()); }

// The quads that a thread loads at once of each operand, as in kernels/bursts.cl.
inline int BurstFor(const Operands& in) { return in.size() <= 2 ? 4 : in.size() <= 4 ? 2 : 1; }

// A group for each multiprocessor of a large GPU. With fewer, it pays to give each thread less.
inline constexpr int kFillingThreads = 132 * kThreads;

// A thread for each four columns of as many rows as give it `burst` of them.
inline Grid EachBurst(const CuSubMatrix& matrix, int burst) {
  const int across = CeilDivide(matrix.cols(), 4);
  const int rows = std::clamp(CeilDivide(kFillingThreads, std::max(across, 1)),
                              CeilDivide(matrix.rows(), burst), matrix.rows());
  const int64_t threads = int64_t{rows} * across;
  JEBENA_CHECK(threads <= std::numeric_limits<uint32_t>::max() - kThreads);
  return {rows, matrix.cols(), (threads + kThreads - 1) / kThreads};
}

// How threads walk down the columns of a matrix; see Strip in kernels/bursts.cl. That depends on
// the shape alone, so the order of their sums does too.
struct Strips {
  // As many quads side by side as the matrix has, up to the lanes.
  static int SpanFor(int cols) {
    return static_cast<int>(std::bit_ceil<unsigned>(std::min(CeilDivide(cols, 4), kLanes)));
  }

  Strips(const CuSubMatrix& matrix, int quads)
      : span(quads), across(CeilDivide(matrix.cols(), 4 * span)) {
    constexpr int kLeastRowsPerThread = 8;
    constexpr int kEnoughGroups = 792;  // Two full rounds on an H100.
    const int most = std::clamp(kEnoughGroups / across, 1, 2 * kLeastRowsPerThread * kBand - 1);
    count = std::clamp(matrix.rows() / (kLeastRowsPerThread * (kThreads / span)), 1, most);
    grid = {matrix.rows(), matrix.cols(), int64_t{across} * count};
  }

  int span;
  int across;
  int count;  // So few that their sums make one strip.
  Grid grid;
};

// The parameters of a View in kernels/views.cl, but for its buffer.
inline TaskView Describe(const Operand& operand) {
  const CuSubMatrix& view = operand.view;
  if (view.empty()) return {.offset = std::bit_cast<int32_t>(operand.constant)};
  return {.offset = static_cast<int64_t>(view.offset()),
          .stride = view.stride(),
          .rows = view.rows(),
          .cols = view.cols(),
          .is_bf16 = view.IsBfloat16() ? 1 : 0};
}

// A CuSubMatrix is passed as a MATRIX, and an Operand as a VIEW.
class Launcher {
 public:
  explicit Launcher(GpuBackend& backend) : backend_(backend) {}

  [[nodiscard]] GpuBackend& backend() const { return backend_; }

  template <class... Arguments>
  void Kernel(std::string_view name, const Grid& grid, const Arguments&... arguments) {
    arguments_.reserve(kMostArguments);
    arguments_.assign({grid.rows, grid.cols});
    bytes_ = 0;
    (Pass(arguments), ...);
    backend_.Tallied(name, grid.groups, bytes_,
                     [&] { backend_.LaunchKernel(name, grid.groups, arguments_, grid.order); });
  }

 private:
  static constexpr size_t kMostArguments = 80;

  void Pass(const CuSubMatrix& matrix) {
    bytes_ += BytesOf(matrix);
    arguments_.insert(arguments_.end(), {matrix.buffer(), static_cast<int64_t>(matrix.offset()),
                                         matrix.empty() ? -1 : matrix.stride()});
  }
  void Pass(const Operand& operand) {
    bytes_ += BytesOf(operand.view);
    const TaskView view = Describe(operand);
    arguments_.insert(arguments_.end(), {operand.view.buffer(), view.offset, view.stride, view.rows,
                                         view.cols, view.is_bf16});
  }
  void Pass(const CuSparseView& matrix) {
    arguments_.insert(arguments_.end(), {matrix.row_starts, matrix.elements});
  }
  void Pass(const CuArcGroups& groups) {
    arguments_.insert(arguments_.end(), {groups.starts, groups.arcs});
  }
  void Pass(const CuSequences& sequences) {
    arguments_.insert(arguments_.end(), {sequences.starts, sequences.rows});
  }
  void Pass(Buffer* buffer) { arguments_.emplace_back(buffer); }
  void Pass(WriteMode mode) { Pass(mode == WriteMode::kAccumulate); }
  void Pass(Functor functor) { Pass(static_cast<int>(functor)); }
  void Pass(op::SoftmaxKind kind) { Pass(kind == op::SoftmaxKind::kLog); }
  void Pass(bool flag) { Pass(flag ? 1 : 0); }
  void Pass(int value) { arguments_.emplace_back(value); }
  void Pass(uint64_t value) { arguments_.emplace_back(static_cast<int64_t>(value)); }
  void Pass(float value) { arguments_.emplace_back(value); }

  GpuBackend& backend_;
  std::vector<KernelArgument> arguments_;
  int64_t bytes_ = 0;
};

}  // namespace jebena::gpu
