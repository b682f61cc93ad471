#pragma once

#include <string>
#include <vector>

#include "base/options.h"
#include "cudamatrix/backend.h"
#include "nnet/network/network.h"
#include "train/nnet-diagnostics.h"

namespace jebena {

struct CombineOptions {
  void Bind(Options& options);

  int max_objective_evaluations = 30;
  ScoringModes modes{.batchnorm_test_mode = false};
  int srand = 0;
  // An output that is named like one of the examples' plus this gets fresh statistics too.
  std::string companion_suffix;
};

// Of the plain averages of the first n models, which come newest first, the one that scores best
// on the examples. If it has batch-norm, its statistics are gathered anew from them. The caller has
// read the first, since a pipe can be read only once.
Network CombineModels(Device device, Network newest, const std::vector<std::string>& names,
                      const MinibatchTable& examples, const CombineOptions& options);

// The same on minibatches that are at hand. `origin` names them in messages.
Network CombineModels(Device device, Network newest, const std::vector<std::string>& names,
                      std::string_view origin, std::vector<Minibatch> minibatches,
                      const CombineOptions& options);

}  // namespace jebena
