// The CPU back end's memory, and the addresses behind its views.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>

#include "cudamatrix/operation.h"
#include "matrix/sparse-matrix.h"

namespace jebena::cpu {

class HostBuffer final : public Buffer {
 public:
  explicit HostBuffer(size_t bytes);

  [[nodiscard]] void* data() const { return data_.get(); }

  void Freeze() { is_frozen_ = true; }
  [[nodiscard]] bool is_frozen() const { return is_frozen_; }

  // Numbers that tell one derived form of a view from another.
  using Form = std::array<int, 4>;

  enum class Keep { kIfFrozen, kUntilWritten };

  // `bytes` that `make` fills from `source`, unless they were kept.
  static std::shared_ptr<HostBuffer> DerivedFrom(const CuSubMatrix& source, const Form& form,
                                                 size_t bytes,
                                                 const std::function<void(void*)>& make,
                                                 Keep keep = Keep::kIfFrozen);
  // The back end calls this for the buffer of every upload and result.
  void ForgetDerived() { derived_.clear(); }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  std::unique_ptr<void, Free> data_;
  bool is_frozen_ = false;
  std::mutex deriving_;  // Forks share frozen buffers.
  std::map<std::tuple<size_t, int, int, Form>, std::shared_ptr<HostBuffer>> derived_;
};

inline bool IsFrozen(const CuSubMatrix& matrix) {
  return static_cast<HostBuffer*>(matrix.buffer())->is_frozen();
}

template <class T>
T* Data(Buffer* buffer) {
  return static_cast<T*>(static_cast<HostBuffer*>(buffer)->data());
}

// Of a view of any type.
inline void* RowAddress(const CuSubMatrix& matrix, int row = 0) {
  return Data<std::byte>(matrix.buffer()) +
         (matrix.offset() + static_cast<size_t>(row) * matrix.stride()) * SizeOf(matrix.type());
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
