// Launches the kernels in kernels/, whose arguments come in the same order as here.
#pragma once

#include <bit>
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
};

inline Grid EachElement(int rows, int cols) {
  return {rows, cols, int64_t{CeilDivide(rows, kBand)} * CeilDivide(cols, kLanes)};
}
inline Grid EachElement(const CuSubMatrix& matrix) {
  return EachElement(matrix.rows(), matrix.cols());
}

inline Grid EachRow(int rows, int cols) { return {rows, cols, CeilDivide(rows, kBand)}; }
inline Grid EachRow(const CuSubMatrix& matrix) { return EachRow(matrix.rows(), matrix.cols()); }

class Launcher {
 public:
  explicit Launcher(GpuBackend& backend) : backend_(backend) {}

  [[nodiscard]] GpuBackend& backend() const { return backend_; }

  template <class... Arguments>
  void Kernel(std::string_view name, const Grid& grid, const Arguments&... arguments) {
    arguments_.reserve(kMostArguments);
    arguments_.assign({grid.rows, grid.cols});
    (Pass(arguments), ...);
    backend_.LaunchKernel(name, grid.groups, arguments_);
  }

 private:
  static constexpr size_t kMostArguments = 48;

  void Pass(const CuSubMatrix& matrix) {
    arguments_.insert(arguments_.end(), {matrix.buffer(), static_cast<int64_t>(matrix.offset()),
                                         matrix.empty() ? -1 : matrix.stride()});
  }
  void Pass(const Operand& operand) {
    if (operand.is_constant) {
      const int64_t bits = std::bit_cast<int32_t>(operand.constant);
      arguments_.insert(arguments_.end(), {static_cast<Buffer*>(nullptr), bits, -1});
    } else {
      Pass(operand.view);
    }
    arguments_.insert(arguments_.end(), {operand.view.rows(), operand.view.cols()});
  }
  void Pass(const CuSparseView& matrix) {
    arguments_.insert(arguments_.end(), {matrix.row_starts, matrix.elements});
  }
  void Pass(const CuGraph& graph) {
    for (const CuArcGroups& groups : {graph.entering, graph.leaving, graph.emitting}) {
      arguments_.insert(arguments_.end(), {groups.starts, groups.arcs});
    }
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
};

}  // namespace jebena::gpu
