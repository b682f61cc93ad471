// Mixes two models of sentences, without looking into either.
#pragma once

#include "fst/flat-wfst.h"

namespace jebena {

// A path begins in `second` with that probability, and otherwise in `first`. Where it could end, it
// may begin anew in the other graph, so that a sentence can have parts of both. This adds no cycle
// of arcs without an input.
FlatWfst Alternation(const FlatWfst& first, const FlatWfst& second, double probability);

}  // namespace jebena
