#include "cudamatrix/device/trial.h"

#include <algorithm>
#include <cmath>

namespace jebena {

CuSubMatrix Trial::Input(int rows, int cols, float low) {
  Matrix values(rows, cols);
  for (float& value : values.values()) value = low + (1 - low) * random_.Uniform();
  return Put(values);
}

CuSubMatrix Trial::Result(std::string name, int rows, int cols) {
  return results_.emplace_back(std::move(name), Zeros(rows, cols)).second;
}

TrialResults Trial::Results() const {
  TrialResults results;
  for (const auto& [name, view] : results_) results.emplace_back(name, Download(backend(), view));
  return results;
}

std::optional<std::string> FirstDifference(const TrialResults& found, const TrialResults& expected,
                                           float tolerance) {
  for (size_t result = 0; result < expected.size(); ++result) {
    const std::span<const float> right = expected[result].second.values();
    const std::span<const float> values = found[result].second.values();
    float largest = 0;
    for (const float value : right) largest = std::max(largest, std::abs(value));
    for (size_t i = 0; i < right.size(); ++i) {
      if (std::abs(values[i] - right[i]) <= tolerance * largest) continue;  // Never for NaN.
      return fmt::format("{:g} in {}, where the CPU has {:g}", values[i], expected[result].first,
                         right[i]);
    }
  }
  return std::nullopt;
}

}  // namespace jebena
