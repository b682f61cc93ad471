#pragma once

#include <string>
#include <vector>

#include "nnet/network/network.h"

namespace jebena {

// The weighted mean of the parameters and statistics of the named models; everything else is the
// first's. No weights means equal ones. At most three models are in memory at a time.
Network AverageModels(const std::vector<std::string>& names, std::vector<float> weights);

}  // namespace jebena
