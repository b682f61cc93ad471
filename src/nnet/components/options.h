// Reading and checking the options that many types of component have.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "nnet/components/preconditioning.h"
#include "nnet/config-line.h"

namespace jebena {

// A required option that is a dim.
int GetDim(ConfigLine& config, std::string_view option);

// The Vector or Matrix in the file that `option` names, if it is given.
template <class Tensor>
std::optional<Tensor> FindTensor(ConfigLine& config, std::string_view option);

// From 0 to 1.
void RequireProportion(std::string_view option, float value);

// The product of some dims, unless it is too large to be one.
int ProductOfDims(std::string_view what, std::initializer_list<int> factors);
void RequireValid(const Preconditioning& settings);

}  // namespace jebena
