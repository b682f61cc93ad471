// Joins chain examples of equal structure into one minibatch.
#pragma once

#include <span>

#include "chain/examples/chain-example.h"
#include "examples/merge.h"

namespace jebena {

// The structure includes the kind of each supervision, and with equal lengths also its weight.
// Throws if the example is a minibatch already.
ExampleShape ShapeOf(const ChainExample& example, Lengths lengths);

// Orders the examples, longest first, and numbers them by n. Each run of one length and weight
// becomes one output. All must have one structure. Their graphs are moved from.
ChainExample MergeExamples(std::span<ChainExample> examples);

}  // namespace jebena
