// A component's parameters and statistics as plain lists, so that scaling and averaging are
// written once for all types. The lists include those of its members.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nnet/components/component.h"

namespace jebena {

struct HostTensor {
  const void* member;  // The field's address, which identifies it.
  std::span<float> values;
  int rows;
  int cols;
};

// `role` is kParameter or kConstant.
std::vector<HostTensor> TensorsOf(Component& component, Field::Role role);

int64_t ParameterCount(const Component& component);

struct Statistic {
  const void* member;
  DoubleVector sums;
  bool is_tally = false;
  bool is_frozen = false;
};

// Counts and sums, in the order of the fields.
std::vector<Statistic> StatisticsOf(const Component& component);
void SetStatistics(Component& component, const std::vector<Statistic>& statistics);

// Of parameters and statistics.
bool IsFinite(Component& component);

// Leaves frozen ones alone.
void ScaleStatistics(Component& component, double factor);

// These act on parameters and statistics. A factor of 0 gives zeros even from NaN.
void Scale(Component& component, float factor);
// Throws unless the two have one type and one shape.
void AddScaled(Component& component, const Component& other, float factor);

}  // namespace jebena
