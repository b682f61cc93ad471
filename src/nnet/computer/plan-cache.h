// The plans that were used lately, by their rows, options and number of sequences. A request that
// was seen costs nothing and allocates no device memory, and one that needs the same rows, as
// minibatches of one bucket do, costs no planning.
#pragma once

#include <list>

#include "nnet/computer/computation.h"

namespace jebena {

class PlanCache {
 public:
  PlanCache(Device device, const Dataflow& flow)
      : backend_(device.backend), precision_(device.precision), flow_(flow) {}

  // Throws as Shapes does.
  void Prepare(const Request& request);
  // Of the request that was last prepared.
  [[nodiscard]] const Computation& current() const { return computations_.front(); }

  [[nodiscard]] int64_t plans_made() const { return plans_made_; }

 private:
  // Makes the first that `matches` the current one, if there is any.
  template <class Predicate>
  bool Lookup(const Predicate& matches);

  Backend& backend_;
  Precision precision_;
  const Dataflow& flow_;
  std::list<Computation> computations_;  // The latest first.
  int64_t plans_made_ = 0;
};

}  // namespace jebena
