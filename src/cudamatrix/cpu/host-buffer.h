// The CPU back end's memory, and the addresses behind its views.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

#include "cudamatrix/operations.h"
#include "matrix/sparse-matrix.h"

namespace jebena::cpu {

class HostBuffer final : public Buffer {
 public:
  explicit HostBuffer(size_t bytes);

  [[nodiscard]] void* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  std::unique_ptr<void, Free> data_;
};

template <class T>
T* Data(Buffer* buffer) {
  return static_cast<T*>(static_cast<HostBuffer*>(buffer)->data());
}

inline float* RowData(const CuSubMatrix& matrix, int row = 0) {
  return Data<float>(matrix.buffer()) + matrix.offset() +
         static_cast<size_t>(row) * matrix.stride();
}

inline std::span<const SparseElement> SparseRow(const CuSparseView& matrix, int row) {
  const int* starts = Data<int>(matrix.row_starts);
  const SparseElement* elements = Data<SparseElement>(matrix.elements);
  return {elements + starts[row], elements + starts[row + 1]};
}

// The groups from `begin` to `end`.
inline std::span<const GraphArc> ArcsOf(const CuArcGroups& groups, int begin, int end) {
  const int* starts = Data<int>(groups.starts);
  const GraphArc* arcs = Data<GraphArc>(groups.arcs);
  return {arcs + starts[begin], arcs + starts[end]};
}

}  // namespace jebena::cpu
