#include "nnet/network/freezing.h"

#include "base/text.h"
#include "nnet/components/tensors.h"

namespace jebena {
namespace {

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

}  // namespace jebena
