#include "train/padding-tally.h"

#include "base/log.h"

namespace jebena {

void PaddingTally::Add(const Computation& computation) {
  ++minibatches_;
  for (const Computation::Port& input : computation.inputs()) {
    const int slots = computation.plan().layouts[input.vertex].size();
    rows_ += int64_t{slots} * computation.sequences();
    valid_rows_ += computation.flags().Of(input.vertex, 0, slots).count;
  }
}

void PaddingTally::LogPadding(const PlanCache& plans) const {
  if (valid_rows_ == rows_) return;
  const double valid = static_cast<double>(valid_rows_) / static_cast<double>(rows_);
  Log("{} minibatches took {} plan{}; {:.1f}% of the input rows were padded or masked.",
      minibatches_, plans.plans_made(), plans.plans_made() == 1 ? "" : "s", 100 * (1 - valid));
}

}  // namespace jebena
