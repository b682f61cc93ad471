#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "cudamatrix/backend.h"
#include "nnet/graph/network.h"

namespace jebena {

struct CombineOptions {
  void Bind(Options& options);

  int max_objective_evaluations = 30;
  bool batchnorm_test_mode = false;
  bool dropout_test_mode = true;
  int srand = 0;
};

// Of the plain averages of the first n models, which come newest first, the one that scores best
// on the examples. If it has batch-norm, its statistics are gathered anew from them.
Network CombineModels(Backend& backend, const std::vector<std::string>& names,
                      std::string_view examples, const CombineOptions& options);

}  // namespace jebena
