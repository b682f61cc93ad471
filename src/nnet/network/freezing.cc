#include "nnet/network/freezing.h"

#include <algorithm>

#include "base/integers.h"
#include "base/text.h"
#include "nnet/components/tensors.h"

namespace jebena {
namespace {

std::vector<HostTensor> ParametersOf(NamedComponent& named) {
  return TensorsOf(*named.component, Field::Role::kParameter);
}

bool HasFrozenParameters(const Component& component) {
  return component.update() && component.update()->learning_rate_factor == 0;
}

// xconfig calls the components of the layer `a` a.affine, a.batchnorm and so on.
bool IsInFrozenLayer(const Network& network, std::string_view name) {
  const std::string_view layer = name.substr(0, name.rfind('.') + 1);
  bool has_parameters = false;
  for (const NamedComponent& named : network.components) {
    if (layer.empty() || !named.name.starts_with(layer) || !named.component->update()) continue;
    if (!HasFrozenParameters(*named.component)) return false;
    has_parameters = true;
  }
  return has_parameters;
}

// Then all batch-norm is in test mode. So it is too if all of it was frozen from the start, but
// that has no statistics, and leaves dropout alone.
bool SeemsPreparedForTest(const Network& network) {
  bool has_sign = false;
  for (const NamedComponent& named : network.components) {
    const Component& component = *named.component;
    if (component.GetTraits().is_batch_norm) {
      if (!IsInTestMode(component)) return false;
      has_sign |= StatisticsOf(component).front().sums.front() != 0;  // The count.
    } else {
      has_sign |= IsInTestMode(component) && !IsInFrozenLayer(network, named.name);
    }
  }
  return has_sign;
}

}  // namespace

bool IsInTestMode(const Component& component) {
  bool test_mode = false;
  component.VisitFields([&](const Field& field) {
    if (field.option == "test-mode") test_mode = ScalarOf(field) != 0.0;
  });
  return test_mode;
}

void Freeze(Network& network, std::string_view pattern) {
  for (NamedComponent& named : network.components) {
    if (!MatchesPattern(named.name, pattern)) continue;
    SetOption(*named.component, "learning-rate-factor", 0);
    named.component->SetLearningRate(0);
    SetOption(*named.component, "test-mode", 1);
  }
}

void Thaw(Network& network, std::string_view pattern) {
  for (NamedComponent& named : network.components) {
    if (!MatchesPattern(named.name, pattern)) continue;
    if (HasFrozenParameters(*named.component)) named.component->update()->learning_rate_factor = 1;
    SetOption(*named.component, "test-mode", 0);
  }
}

void Shrink(Network& network, float factor) {
  for (NamedComponent& named : network.components) {
    Component& component = *named.component;
    if (HasFrozenParameters(component) || component.GetTraits().statistics_frozen) continue;
    Scale(component, factor);
  }
}

void ResumeBatchNormTraining(Network& network) {
  if (!SeemsPreparedForTest(network)) return;
  for (NamedComponent& named : network.components) {
    if (named.component->GetTraits().is_batch_norm && !IsInFrozenLayer(network, named.name)) {
      SetOption(*named.component, "test-mode", 0);
    }
  }
}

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

}  // namespace jebena
