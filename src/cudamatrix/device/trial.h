// A small, seeded computation on one back end, whose results are compared with another's.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "cudamatrix/cu-matrix.h"

namespace jebena {

using TrialResults = std::vector<std::pair<std::string, Matrix>>;

// Owns the memory of the views that it returns.
class Trial {
 public:
  explicit Trial(Device device) : backend_(device.backend), precision_(device.precision) {}

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] Random& random() { return random_; }

  CuSubMatrix Put(const Matrix& values) { return matrices_.emplace_back(backend_).Assign(values); }
  CuSparseView Put(const SparseMatrix& values) {
    return sparse_.emplace_back(backend_).Assign(values);
  }
  template <class T>
  Buffer* Put(const std::vector<T>& values) {
    return buffers_.emplace_back(backend_).Assign(values);
  }
  CuSubMatrix Row(const Vector& values) { return Put(Matrix(1, Size(values), values)); }

  // Uniform in (low, 1].
  CuSubMatrix Input(int rows, int cols, float low = -1);
  // Both start as zeros. Only a result is compared.
  CuSubMatrix Scratch(int rows, int cols) { return Put(Matrix(rows, cols)); }
  CuSubMatrix Result(std::string name, int rows, int cols);

  [[nodiscard]] TrialResults Results() const;

 private:
  Backend& backend_;
  Precision precision_;
  Random random_{1};
  std::list<CuMatrix> matrices_;
  std::list<CuSparseMatrix> sparse_;
  std::list<GrowingBuffer> buffers_;
  std::vector<std::pair<std::string, CuSubMatrix>> results_;
};

// Describes the first value that is off by more than `tolerance` times the largest of its matrix.
std::optional<std::string> FirstDifference(const TrialResults& found, const TrialResults& expected,
                                           float tolerance);

}  // namespace jebena
