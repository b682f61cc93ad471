// A small, seeded computation on one back end, whose results are compared with another's.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "cudamatrix/scratch.h"

namespace jebena {

using TrialResults = std::vector<std::pair<std::string, Matrix>>;

// Owns the memory of the views that it returns.
class Trial {
 public:
  explicit Trial(Device device) : memory_(device.backend), precision_(device.precision) {}

  [[nodiscard]] Backend& backend() const { return memory_.backend(); }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] Random& random() { return random_; }

  auto Put(const auto& values) { return memory_.Put(values); }
  CuSubMatrix Row(const Vector& values) { return Put(Matrix(1, Size(values), values)); }

  // Uniform in (low, 1].
  CuSubMatrix Input(int rows, int cols, float low = -1);
  // Both start as zeros. Only a result is compared.
  CuSubMatrix Zeros(int rows, int cols) { return Put(Matrix(rows, cols)); }
  CuSubMatrix Result(std::string name, int rows, int cols);

  [[nodiscard]] TrialResults Results() const;

 private:
  Scratch memory_;
  Precision precision_;
  Random random_{1};
  std::vector<std::pair<std::string, CuSubMatrix>> results_;
};

// Describes the first value that is off by more than `tolerance` times the largest of its matrix.
std::optional<std::string> FirstDifference(const TrialResults& found, const TrialResults& expected,
                                           float tolerance);

}  // namespace jebena
