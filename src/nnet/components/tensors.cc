#include "nnet/components/tensors.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/overloaded.h"

namespace jebena {
namespace {

using Role = Field::Role;

bool IsCount(Role role) { return role == Role::kCount || role == Role::kTally; }
bool IsStatistic(const Field& field) { return IsCount(field.role) || field.count != nullptr; }

const void* AddressOf(const Field& field) {
  return std::visit([](const void* value) { return value; }, field.value);
}

// The component and its members.
std::vector<const Component*> PartsOf(const Component& component) {
  std::vector<const Component*> parts = component.Members();
  parts.insert(parts.begin(), &component);
  return parts;
}

void VisitAllFields(const Component& component, const std::function<void(const Field&)>& visit) {
  for (const Component* part : PartsOf(component)) part->VisitFields(visit);
}

HostTensor TensorOf(const Field& field) {
  if (Matrix* const* matrix = std::get_if<Matrix*>(&field.value)) {
    return {*matrix, (*matrix)->values(), (*matrix)->rows(), (*matrix)->cols()};
  }
  Vector* vector = std::get<Vector*>(field.value);
  return {vector, *vector, 1, Size(*vector)};
}

std::vector<HostTensor> ListTensors(const Component& component, Role role) {
  std::vector<HostTensor> tensors;
  VisitAllFields(component, [&](const Field& field) {
    if (field.role == role) tensors.push_back(TensorOf(field));
  });
  return tensors;
}

// With a count of 0, files hold the sums themselves.
double Divisor(const Field& field) {
  return field.role != Role::kSum && *field.count != 0 ? *field.count : 1;
}

double SquaredMean(const Field& field, size_t i) {
  return i < field.mean->size() ? std::pow(double{(*field.mean)[i]}, 2) : 0;
}

DoubleVector SumsOf(const Field& field) {
  if (IsCount(field.role)) return {*ScalarOf(field)};
  DoubleVector sums(size_t{1} * field.rows * field.dim);
  VisitTensor(field, [&](auto stored, int /*rows*/, int /*cols*/) {
    for (size_t i = 0; i < stored.size(); ++i) {
      double moment = stored[i];
      if (field.role == Role::kRootMeanSquare) moment *= moment;
      if (field.role == Role::kVariance) moment += SquaredMean(field, i);
      sums[i] = moment * Divisor(field);
    }
  });
  return sums;
}

void SetFromSums(const Field& field, const DoubleVector& sums) {
  if (*field.count != 0) {
    std::visit(Overloaded{[&]<class T>(std::vector<T>* vector) { vector->resize(field.dim); },
                          [&]<class T>(BasicMatrix<T>* matrix) {
                            *matrix = {field.rows, field.dim};
                          },
                          [](void*) {}},
               field.value);
  }
  VisitTensor(field, [&]<class T>(std::span<T> stored, int /*rows*/, int /*cols*/) {
    for (size_t i = 0; i < stored.size(); ++i) {
      double moment = sums[i] / Divisor(field);
      if (field.role == Role::kRootMeanSquare) moment = std::sqrt(std::max(moment, 0.0));
      if (field.role == Role::kVariance) moment -= SquaredMean(field, i);
      stored[i] = static_cast<T>(moment);
    }
  });
}

void ScaleChosen(Component& component, double factor, bool (*is_chosen)(const Statistic&)) {
  std::vector<Statistic> statistics = StatisticsOf(component);
  for (Statistic& statistic : statistics) {
    if (!is_chosen(statistic)) continue;
    for (double& sum : statistic.sums) sum = factor == 0 ? 0 : sum * factor;
  }
  SetStatistics(component, statistics);
}

void RequireAlike(const Component& component, const Component& other) {
  Require(component.Type() == other.Type(), "its type is {}, but {} in the first model",
          other.Type(), component.Type());
  Require(component.InputDim() == other.InputDim() && component.OutputDim() == other.OutputDim(),
          "it maps dim {} to {}, but {} to {} in the first model", other.InputDim(),
          other.OutputDim(), component.InputDim(), component.OutputDim());
  const std::vector<const Component*> members = component.Members();
  const std::vector<const Component*> their_members = other.Members();
  Require(members.size() == their_members.size(), "it has {} members, but {} in the first model",
          their_members.size(), members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    WithContext(fmt::format("member {}", i + 1),
                [&] { RequireAlike(*members[i], *their_members[i]); });
  }
  Require(component.update().has_value() == other.update().has_value(),
          "it is trainable in only one of the models");
}

}  // namespace

std::vector<HostTensor> TensorsOf(Component& component, Role role) {
  return ListTensors(component, role);
}

int64_t ParameterCount(const Component& component) {
  int64_t count = 0;
  for (const HostTensor& tensor : ListTensors(component, Role::kParameter)) {
    count += std::ssize(tensor.values);
  }
  return count;
}

std::vector<Statistic> StatisticsOf(const Component& component) {
  std::vector<Statistic> statistics;
  for (const Component* part : PartsOf(component)) {
    part->VisitFields([&](const Field& field) {
      if (!IsStatistic(field)) return;
      statistics.push_back({AddressOf(field), SumsOf(field), field.role == Role::kTally,
                            part->GetTraits().statistics_frozen});
    });
  }
  return statistics;
}

void SetStatistics(Component& component, const std::vector<Statistic>& statistics) {
  // The counts first, since the averages divide by them.
  for (const bool counts : {true, false}) {
    auto next = statistics.begin();
    VisitAllFields(component, [&](const Field& field) {
      if (!IsStatistic(field)) return;
      const DoubleVector& sums = (next++)->sums;
      if (counts != IsCount(field.role)) return;
      counts ? SetScalar(field, sums.front()) : SetFromSums(field, sums);
    });
  }
}

bool IsFinite(Component& component) {
  int non_finite = 0;  // Without an early exit the compiler can vectorise this.
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    for (const float value : tensor.values) non_finite |= static_cast<int>(!std::isfinite(value));
  }
  for (const Statistic& statistic : StatisticsOf(component)) {
    for (const double sum : statistic.sums) non_finite |= static_cast<int>(!std::isfinite(sum));
  }
  return non_finite == 0;
}

void ScaleStatistics(Component& component, double factor) {
  ScaleChosen(component, factor, [](const Statistic& statistic) { return !statistic.is_frozen; });
}

void Scale(Component& component, float factor) {
  for (const HostTensor& tensor : TensorsOf(component, Role::kParameter)) {
    for (float& value : tensor.values) value = factor == 0 ? 0 : value * factor;
  }
  ScaleChosen(component, factor, [](const Statistic& statistic) { return !statistic.is_tally; });
}

void AddScaled(Component& component, const Component& other, float factor) {
  RequireAlike(component, other);
  const auto add = [factor](auto& values, const auto& addends) {
    Require(values.size() == addends.size(), "a tensor has {} values, but {} in the first model",
            addends.size(), values.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] += factor * addends[i];
  };

  const std::vector<HostTensor> parameters = TensorsOf(component, Role::kParameter);
  const std::vector<HostTensor> their_parameters = ListTensors(other, Role::kParameter);
  for (size_t i = 0; i < parameters.size(); ++i) {
    add(parameters[i].values, their_parameters[i].values);
  }
  std::vector<Statistic> statistics = StatisticsOf(component);
  const std::vector<Statistic> their_statistics = StatisticsOf(other);
  for (size_t i = 0; i < statistics.size(); ++i) {
    if (!statistics[i].is_tally) add(statistics[i].sums, their_statistics[i].sums);
  }
  SetStatistics(component, statistics);
}

}  // namespace jebena
