#pragma once

#include <string>
#include <vector>

#include "nnet/network/network.h"

namespace jebena {

// The weighted sum of equal numbers is not that number, since each term is rounded. So an average
// needs this, to get back the values on which all of its models agree.
class SharedValues {
 public:
  explicit SharedValues(Network first);

  // `other` must have the shape of the first.
  void Compare(Network& other);
  void RestoreIn(Network& average);

 private:
  struct Shared {
    std::vector<bool> parameters;  // For each tensor.
    bool statistics;               // Only frozen ones.
  };

  Network first_;
  std::vector<Shared> shared_;
};

// The weighted mean of the parameters and statistics of the named models; everything else is the
// first's. No weights means equal ones. At most three models are in memory at a time.
Network AverageModels(const std::vector<std::string>& names, std::vector<float> weights);

}  // namespace jebena
