#pragma once

#include <span>
#include <string>

#include "nnet/components/component.h"

namespace jebena {

// The component's line of nnet-info, from `type=` on.
std::string DescribeComponent(const Component& component);

// The values themselves if there are fewer than ten; else percentiles, mean and deviation, in the
// form that Kaldi's scripts parse.
std::string SummarizeVector(std::span<const float> values);

}  // namespace jebena
