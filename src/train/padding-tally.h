#pragma once

#include <cstdint>

#include "nnet/computer/plan-cache.h"

namespace jebena {

// Counts how much of the input of a run's minibatches was padding.
class PaddingTally {
 public:
  void Add(const Computation& computation);
  // Logs nothing if there was none.
  void LogPadding(const PlanCache& plans) const;

 private:
  int64_t minibatches_ = 0;
  int64_t rows_ = 0;
  int64_t valid_rows_ = 0;
};

}  // namespace jebena
