// Launches the kernels in kernels/, whose arguments come in the same order as here.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/gpu/queue.h"

namespace jebena::gpu {

// What a kernel's threads cover, and how they share it out.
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

enum class ColumnTerms { kValuesAndSquares, kValuesAndSlopes, kDerivsAndDots };

// The operands of the kernel sum_strips, and where its two sums go. Either may be empty.
struct ColumnSums {
  CuSubMatrix first, second;
  WriteMode mode;
  ColumnTerms terms;
  CuSubMatrix in, extra, mean;
  Activation function = Activation::kRelu;
  CuSubMatrix dropout_mask;
};

class Launcher {
 public:
  Launcher(Backend& backend, Queue& queue)
      : backend_(backend),
        queue_(queue),
        strips_(backend),
        scratch_{CuMatrix(backend), CuMatrix(backend)} {}

  [[nodiscard]] Queue& queue() const { return queue_; }
  [[nodiscard]] Precision precision() const { return backend_.precision(); }

  template <class... Arguments>
  void Kernel(std::string_view name, const Grid& grid, const Arguments&... arguments) {
    arguments_.assign({grid.rows, grid.cols});
    (Pass(arguments), ...);
    queue_.Launch(name, grid.groups, arguments_);
  }

  void SumColumns(const ColumnSums& sums);

  // Memory that a kernel has to itself while it runs. There are two pieces.
  CuSubMatrix Scratch(int piece, int rows, int cols) {
    return scratch_.at(piece).Resize(rows, cols);
  }

 private:
  void Pass(const CuSubMatrix& matrix) {
    arguments_.insert(arguments_.end(), {matrix.buffer(), static_cast<int64_t>(matrix.offset()),
                                         matrix.empty() ? -1 : matrix.stride()});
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
  void Pass(Activation function) { Pass(static_cast<int>(function)); }
  void Pass(bool flag) { Pass(flag ? 1 : 0); }
  void Pass(int value) { arguments_.emplace_back(value); }
  void Pass(uint64_t value) { arguments_.emplace_back(static_cast<int64_t>(value)); }
  void Pass(float value) { arguments_.emplace_back(value); }

  const Backend& backend_;
  Queue& queue_;
  CuMatrix strips_;
  std::array<CuMatrix, 2> scratch_;
  std::vector<KernelArgument> arguments_;
};

}  // namespace jebena::gpu
