// Every row is in one of four ordered states: absent (it cannot be computed), masked, pass-through
// (masked, but computed) and on. The last two are valid. A word holds one bit for each of 64
// sequences, so all of them go through the network at once: a minimum is AND, and a maximum OR.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nnet/plan/dataflow.h"
#include "nnet/plan/sequence-request.h"

namespace jebena {

// Bit i stands for sequence i.
using SequenceSet = uint64_t;
inline constexpr int kSequencesPerSet = 64;

// The sequences in which one slot is at least masked, at least pass-through, and on.
struct Flags {
  SequenceSet present = 0;
  SequenceSet valid = 0;
  SequenceSet on = 0;

  bool operator==(const Flags&) const = default;
};

class FlagTable {
 public:
  // They all name the same vertices, in the same order.
  FlagTable(const Dataflow& flow, std::span<const SequenceRequest> sequences);

  // The slots that the outputs lead to and that the inputs do not rule out. Computable sets can be
  // infinite; these are not.
  [[nodiscard]] const SlotSet& Reached(int vertex) const { return reached_[vertex]; }

  [[nodiscard]] Flags Of(int vertex, const Slot& slot) const {
    const int rank = reached_[vertex].Find(slot);
    return rank == SlotSet::kAbsent ? Flags() : flags_[vertex][rank];
  }

  // Calls `visit(read, users)` for each read that some of `who` use at `slot`, where they are
  // valid.
  template <class Visit>
  void ForEachUsedRead(int vertex, const Slot& slot, SequenceSet who, const Visit& visit) const {
    Follow(flow_[vertex], flow_[vertex].formula, slot, who, visit);
  }

  // Calls `visit(source_rank, tap, users)` for each slot that some of `who` get from the read.
  template <class Visit>
  void ForEachSource(const Read& read, const Slot& slot, SequenceSet who,
                     const Visit& visit) const {
    read.ForEachSlot(slot, TimesOf(read), [&](const Slot& source, int tap) {
      const int rank = reached_[read.source].Find(source);
      if (rank == SlotSet::kAbsent) return;
      const Flags& flags = flags_[read.source][rank];
      const SequenceSet users =
          who & (read.PoolsSequence() ? flags.on & Spanning(source.t) : flags.valid);
      if (users != 0) visit(rank, tap, users);
    });
  }

 private:
  template <class Visit>
  void Follow(const Vertex& vertex, const Formula& formula, const Slot& slot, SequenceSet who,
              const Visit& visit) const {
    if (formula.kind == Formula::Kind::kRead) visit(formula.read, who);
    for (const Formula& operand : formula.operands) {
      const bool needs_all = formula.kind == Formula::Kind::kAll;
      const SequenceSet users = needs_all ? who : who & Evaluate(vertex, operand, slot).valid;
      if (users != 0) Follow(vertex, operand, slot, users, visit);
      if (!needs_all) who &= ~users;
    }
  }

  void Supply(const VertexSlots& input, SequenceSet sequence);
  // Both are for a vertex of whole sequences.
  [[nodiscard]] SlotSet WholeSequences(int vertex, const SlotSet& wanted) const;
  void KeepWithinInputs(int vertex);
  // Whether anything changed.
  bool Update(const Group& group);
  [[nodiscard]] Flags Evaluate(const Vertex& vertex, const Formula& formula,
                               const Slot& slot) const;
  [[nodiscard]] Flags EvaluateWindow(const Read& read, const Slot& slot) const;
  [[nodiscard]] Interval TimesOf(const Read& read) const {
    return read.PoolsSequence() ? bounds_[read.source].Within(whole_span_) : bounds_[read.source];
  }
  // The sequences whose inputs begin at or before `t`, and end at or after it.
  [[nodiscard]] SequenceSet Spanning(int t) const;

  const Dataflow& flow_;
  std::vector<Interval> spans_;  // Per sequence.
  Interval whole_span_ = Interval::None();
  // Per vertex.
  std::vector<Interval> bounds_;
  std::vector<SlotSet> reached_;
  std::vector<std::vector<Flags>> flags_;  // Per rank in `reached_`.
};

}  // namespace jebena
