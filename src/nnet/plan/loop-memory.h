// A loop works on a few slots at a time, so its matrices can share memory slot by slot, where the
// arena sees only that they all live as long as the loop.
#pragma once

#include "nnet/plan/plan.h"

namespace jebena {

// A matrix that is only copied into or out of some columns of another becomes those columns, as an
// LSTM's gates do in its cell's input, and that input's derivative overwrites it. Then slots that
// are never alive together take one place.
void ShareMemoryInLoops(const Dataflow& flow, Plan& plan);

}  // namespace jebena
