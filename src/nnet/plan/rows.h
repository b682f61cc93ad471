// Which rows of each vertex the outputs need. Exactly those are computed, because batch-norm,
// statistics and natural gradient would see any others. What is computable propagates forward from
// the inputs, and what is needed backward from the outputs.
#pragma once

#include <span>
#include <vector>

#include "nnet/plan/flags.h"

namespace jebena {

struct VertexRows {
  // The slots at which the vertex uses its read number `read`.
  [[nodiscard]] const SlotSet& Users(const Vertex& vertex, int read) const {
    return vertex.reads[read].is_conditional ? conditional_users[read] : slots;
  }

  SlotSet slots;
  std::vector<SlotSet> conditional_users;
};

// One per vertex.
using Rows = std::vector<VertexRows>;

// Per vertex, those that are computable among the slots that the outputs might read.
std::vector<SlotSet> ComputableSlots(const Dataflow& flow, const SequenceRequest& request);

// The needs of up to kSequencesPerSet sequences.
class Needs {
 public:
  // Throws if an output row is absent. A masked one needs nothing.
  Needs(const Dataflow& flow, std::span<const SequenceRequest> sequences);

  // The sequences that need the slot.
  [[nodiscard]] SequenceSet Of(int vertex, const Slot& slot) const {
    const int rank = flags_.Reached(vertex).Find(slot);
    return rank == SlotSet::kAbsent ? 0 : needs_[vertex][rank];
  }

  // Calls `visit(source_slot, tap, users)` for each slot that `slot` takes by one of its reads.
  template <class Visit>
  void ForEachSource(int vertex, int read_number, const Slot& slot, const Visit& visit) const {
    const Read& read = flow_[vertex].reads[read_number];
    flags_.ForEachUsedRead(vertex, slot, Of(vertex, slot), [&](int used, SequenceSet readers) {
      if (used != read_number) return;
      flags_.ForEachSource(read, slot, readers, [&](int rank, int tap, SequenceSet users) {
        visit(flags_.Reached(read.source)[rank], tap, users);
      });
    });
  }

  // What any of the sequences needs.
  [[nodiscard]] Rows Union() const;

 private:
  // Where one of its rows is needed, all are that can be computed, since each sees all others.
  void NeedWholeSequences(int vertex);
  void PassOn(const Group& group);

  const Dataflow& flow_;
  FlagTable flags_;
  // Per vertex, and per rank among its reached slots.
  std::vector<std::vector<SequenceSet>> needs_;
};

// Adds the rows of other sequences.
void Merge(Rows& rows, const Rows& other);

}  // namespace jebena
