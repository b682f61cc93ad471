// Unconstrained chunks keep the order of their phones, and forget the times.
#pragma once

#include "base/random.h"
#include "chain/examples/supervision.h"
#include "hmm/transition-model.h"

namespace jebena {

// `chunk` is a minimal timed graph of transition ids. The result has the end-to-end form, and a
// random path of the chunk as its alignment. Throws an ItemError if it grows too large.
Supervision Unconstrained(Supervision chunk, const TransitionModel& model, Random& random);

}  // namespace jebena
