#include "nnet/model/average.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "nnet/components/tensors.h"
#include "nnet/model/raw-model.h"

namespace jebena {
namespace {

std::vector<HostTensor> ParametersOf(NamedComponent& named) {
  return TensorsOf(*named.component, Field::Role::kParameter);
}

}  // namespace

SharedValues::SharedValues(Network first) : first_(std::move(first)) {
  for (NamedComponent& named : first_.components) {
    shared_.push_back({std::vector<bool>(ParametersOf(named).size(), true),
                       named.component->GetTraits().statistics_frozen});
  }
}

void SharedValues::Compare(Network& other) {
  for (int c = 0; c < Size(shared_); ++c) {
    Shared& shared = shared_[c];
    const std::vector<HostTensor> ours = ParametersOf(first_.components[c]);
    const std::vector<HostTensor> theirs = ParametersOf(other.components[c]);
    for (int i = 0; i < Size(ours); ++i) {
      if (!std::ranges::equal(ours[i].values, theirs[i].values)) shared.parameters[i] = false;
    }
    shared.statistics =
        shared.statistics && std::ranges::equal(StatisticsOf(*first_.components[c].component),
                                                StatisticsOf(*other.components[c].component), {},
                                                &Statistic::sums, &Statistic::sums);
  }
}

void SharedValues::RestoreIn(Network& average) {
  for (int c = 0; c < Size(shared_); ++c) {
    if (shared_[c].statistics) average.components[c] = first_.components[c];
    const std::vector<HostTensor> from = ParametersOf(first_.components[c]);
    const std::vector<HostTensor> to = ParametersOf(average.components[c]);
    for (int i = 0; i < Size(from); ++i) {
      if (shared_[c].parameters[i]) std::ranges::copy(from[i].values, to[i].values.begin());
    }
  }
}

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
