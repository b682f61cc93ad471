#include "nnet/components/tensors.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/integers.h"

namespace jebena {
namespace {

using Role = Field::Role;

bool IsAverage(Role role) {
  return role == Role::kMean || role == Role::kRootMeanSquare || role == Role::kVariance;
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
  component.VisitFields([&](const Field& field) {
    if (field.role == role) tensors.push_back(TensorOf(field));
  });
  return tensors;
}

// With a count of 0, files hold the sums themselves.
double Divisor(const Field& field) { return *field.count != 0 ? *field.count : 1; }

double SquaredMean(const Field& field, size_t i) {
  return i < field.mean->size() ? std::pow(double{(*field.mean)[i]}, 2) : 0;
}

DoubleVector SumsOf(const Field& field) {
  const Vector& averages = *std::get<Vector*>(field.value);
  DoubleVector sums(field.dim);
  for (size_t i = 0; i < averages.size(); ++i) {
    double moment = averages[i];
    if (field.role == Role::kRootMeanSquare) moment *= moment;
    if (field.role == Role::kVariance) moment += SquaredMean(field, i);
    sums[i] = moment * Divisor(field);
  }
  return sums;
}

void SetAverages(const Field& field, const DoubleVector& sums) {
  Vector& averages = *std::get<Vector*>(field.value);
  if (*field.count != 0) averages.resize(field.dim);
  for (size_t i = 0; i < averages.size(); ++i) {
    double moment = sums[i] / Divisor(field);
    if (field.role == Role::kRootMeanSquare) moment = std::sqrt(std::max(moment, 0.0));
    if (field.role == Role::kVariance) moment -= SquaredMean(field, i);
    averages[i] = static_cast<float>(moment);
  }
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
  component.VisitFields([&](const Field& field) {
    if (IsAverage(field.role))
      statistics.push_back({std::get<Vector*>(field.value), SumsOf(field)});
    if (field.role != Role::kCount) return;
    const double* count = std::get<double*>(field.value);
    statistics.push_back({count, {*count}});
  });
  return statistics;
}

void SetStatistics(Component& component, const std::vector<Statistic>& statistics) {
  // The counts first, since the averages divide by them.
  for (const bool counts : {true, false}) {
    auto next = statistics.begin();
    component.VisitFields([&](const Field& field) {
      if (field.role != Role::kCount && !IsAverage(field.role)) return;
      const DoubleVector& sums = (next++)->sums;
      if (counts && field.role == Role::kCount) SetScalar(field, sums.front());
      if (!counts && IsAverage(field.role)) SetAverages(field, sums);
    });
  }
}

void ScaleStatistics(Component& component, double factor) {
  std::vector<Statistic> statistics = StatisticsOf(component);
  for (Statistic& statistic : statistics) {
    for (double& sum : statistic.sums) sum = factor == 0 ? 0 : sum * factor;
  }
  SetStatistics(component, statistics);
}

void Scale(Component& component, float factor) {
  for (const HostTensor& tensor : TensorsOf(component, Role::kParameter)) {
    for (float& value : tensor.values) value = factor == 0 ? 0 : value * factor;
  }
  ScaleStatistics(component, factor);
}

void AddScaled(Component& component, const Component& other, float factor) {
  Require(component.Type() == other.Type(), "its type is {}, but {} in the first model",
          other.Type(), component.Type());
  Require(component.InputDim() == other.InputDim() && component.OutputDim() == other.OutputDim(),
          "it maps dim {} to {}, but {} to {} in the first model", other.InputDim(),
          other.OutputDim(), component.InputDim(), component.OutputDim());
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
  for (size_t i = 0; i < statistics.size(); ++i) add(statistics[i].sums, their_statistics[i].sums);
  SetStatistics(component, statistics);
}

}  // namespace jebena
