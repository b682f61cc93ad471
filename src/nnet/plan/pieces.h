// The order of the work. A vertex outside a loop is one piece. A loop is first what does not depend
// on it, such as the input's half of an LSTM's gates, for all frames at once, and then its steps. A
// step has all the frames that are ready: with a delay of three, three at a time. Backward is the
// mirror image, but each weight gradient is one GEMM after the loop.
#pragma once

#include <vector>

#include "nnet/plan/plan.h"

namespace jebena {

struct Piece {
  enum class Part {
    kWhole,      // All the reads.
    kInvariant,  // Those from outside the loop.
    kRecurrent,  // Those from inside it, which are added to the invariant part.
  };

  int vertex;
  SlotRange slots;
  Part part = Part::kWhole;
};

// Delays of both signs may meet in a loop. Throws if a slot then depends on itself.
std::vector<Piece> OrderOfPieces(const Dataflow& flow, const Rows& rows,
                                 const std::vector<Layout>& layouts);

}  // namespace jebena
