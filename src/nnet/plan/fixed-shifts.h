// Most vertices, such as a ReLU or a TDNN layer, read others at fixed distances and require
// all that they read. Planning takes those read by read, which is faster than slot by slot.
#pragma once

#include <algorithm>

#include "nnet/plan/slot-set.h"
#include "nnet/plan/vertex.h"

namespace jebena {

inline bool IsFixedShift(const Read& read) {
  return !read.window && !read.is_conditional && read.map.IsShift();
}

inline bool HasOnlyFixedShifts(const Vertex& vertex) {
  return vertex.formula.kind == Formula::Kind::kAll &&
         std::ranges::all_of(vertex.reads, IsFixedShift);
}

// Calls `visit(rank, source_rank)` for each of `readers`, with the rank among `sources` of the slot
// that such a read takes, or SlotSet::kAbsent. A shift keeps the order, so one sweep finds them
// all.
template <class Visit>
void MatchRanks(const Read& read, const SlotSet& readers, const SlotSet& sources,
                const Visit& visit) {
  const Slot shift = read.map({}).value();
  int source = 0;
  for (int rank = 0; rank < readers.size(); ++rank) {
    const Slot wanted{readers[rank].x + shift.x, readers[rank].t + shift.t};
    while (source < sources.size() && sources[source] < wanted) ++source;
    visit(rank, source < sources.size() && sources[source] == wanted ? source : SlotSet::kAbsent);
  }
}

}  // namespace jebena
