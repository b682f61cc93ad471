// Where a plan's matrices lie in its one buffer, so that running it allocates nothing.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

struct InPlace {
  View from;
  View to;
};

// The operand and the result of a step that may work in place.
std::optional<InPlace> InPlacePair(const Dataflow& flow, const Step& step);

// Gives each matrix its offset, such that two overlap only if their lifetimes do not, or if a step
// that can work in place ends the one's life and begins the other's.
void PlaceInArena(const Dataflow& flow, Plan& plan);

}  // namespace jebena
