#pragma once

#include <string_view>

#include "base/options.h"
#include "nnet/computer/device-network.h"
#include "train/lda-stats.h"

namespace jebena {

struct LdaStatsOptions {
  void Bind(Options& options);

  float rand_prune = 0;
  int srand = 0;
};

// The statistics of the rows of the node `output`, by the classes that the examples label them
// with. The network runs in the modes that it has.
LdaStats LdaStatsOfExamples(const DeviceNetwork& network, std::string_view specifier,
                            const LdaStatsOptions& options);

}  // namespace jebena
