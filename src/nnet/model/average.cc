#include "nnet/model/average.h"

#include <cmath>
#include <numeric>

#include "nnet/model/raw-model.h"
#include "nnet/network/freezing.h"

namespace jebena {

Network AverageModels(const std::vector<std::string>& names, std::vector<float> weights) {
  if (weights.empty()) weights.assign(names.size(), 1);
  Require(weights.size() == names.size(), "--weights: expected {}, one per model, found {}",
          names.size(), weights.size());
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  Require(total > 0 && std::isfinite(total), "--weights: the sum must be positive, found {}",
          total);

  Network average = ReadModel(names.front());
  SharedValues shared(average);
  Scale(average, weights.front() / total);
  for (size_t i = 1; i < names.size(); ++i) {
    Network other = ReadModel(names[i]);
    WithContext(names[i], [&] { AddScaled(average, other, weights[i] / total); });
    shared.Compare(other);
  }
  shared.RestoreIn(average);
  return average;
}

}  // namespace jebena
