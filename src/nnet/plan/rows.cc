#include "nnet/plan/rows.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "nnet/plan/fixed-shifts.h"
#include "nnet/plan/not-computable.h"

namespace jebena {

Needs::Needs(const Dataflow& flow, std::span<const SequenceRequest> sequences)
    : flow_(flow), flags_(flow, sequences) {
  for (int v = 0; v < flow.size(); ++v) needs_.emplace_back(flags_.Reached(v).size());
  for (int n = 0; n < Size(sequences); ++n) {
    const SequenceSet sequence = SequenceSet{1} << n;
    for (const VertexSlots& output : sequences[n].outputs) {
      for (const Slot& slot : output.slots) {
        const Flags flags = flags_.Of(output.vertex, slot);
        if ((flags.present & sequence) == 0) throw NotComputable(flow, sequences[n], output);
        needs_[output.vertex][flags_.Reached(output.vertex).Find(slot)] |= flags.valid & sequence;
      }
    }
  }
  std::for_each(flow.groups().rbegin(), flow.groups().rend(),
                [this](const Group& group) { PassOn(group); });
}

void Needs::NeedWholeSequences(int vertex) {
  std::vector<SequenceSet>& needs = needs_[vertex];
  const SequenceSet any = std::reduce(needs.begin(), needs.end(), SequenceSet{0}, std::bit_or());
  for (int rank = 0; rank < Size(needs); ++rank)
    needs[rank] = any & flags_.Of(vertex, flags_.Reached(vertex)[rank]).valid;
}

void Needs::PassOn(const Group& group) {
  if (flow_[group.begin].sequence_stride > 0) NeedWholeSequences(group.begin);
  if (const int v = group.begin; !group.is_loop && HasOnlyFixedShifts(flow_[v])) {
    for (const Read& read : flow_[v].reads) {
      MatchRanks(read, flags_.Reached(v), flags_.Reached(read.source), [&](int rank, int source) {
        if (needs_[v][rank] != 0) needs_[read.source][source] |= needs_[v][rank];
      });
    }
    return;
  }
  std::vector<std::pair<int, int>> pending;  // A vertex, and a rank among its slots.
  for (int v = group.begin; v < group.end; ++v) {
    for (int rank = 0; rank < Size(needs_[v]); ++rank) {
      if (needs_[v][rank] != 0) pending.emplace_back(v, rank);
    }
  }
  while (!pending.empty()) {
    const int v = pending.back().first;
    const Slot slot = flags_.Reached(v)[pending.back().second];
    const SequenceSet who = needs_[v][pending.back().second];
    pending.pop_back();
    flags_.ForEachUsedRead(v, slot, who, [&](int r, SequenceSet readers) {
      const Read& read = flow_[v].reads[r];
      flags_.ForEachSource(read, slot, readers, [&](int rank, int, SequenceSet users) {
        SequenceSet& known = needs_[read.source][rank];
        if ((users & ~known) != 0 && group.Contains(read.source))
          pending.emplace_back(read.source, rank);
        known |= users;
      });
    });
  }
}

Rows Needs::Union() const {
  Rows rows;
  for (int v = 0; v < flow_.size(); ++v) {
    const std::vector<Read>& reads = flow_[v].reads;
    const bool has_choice = std::ranges::any_of(reads, &Read::is_conditional);
    std::vector<Slot> slots;
    slots.reserve(needs_[v].size());
    std::vector<std::vector<Slot>> users(reads.size());
    for (int rank = 0; rank < Size(needs_[v]); ++rank) {
      if (needs_[v][rank] == 0) continue;
      slots.push_back(flags_.Reached(v)[rank]);
      if (!has_choice) continue;
      flags_.ForEachUsedRead(v, slots.back(), needs_[v][rank],
                             [&](int read, SequenceSet) { users[read].push_back(slots.back()); });
    }
    rows.push_back({SlotSet(std::move(slots)), {users.begin(), users.end()}});
  }
  return rows;
}

std::vector<SlotSet> ComputableSlots(const Dataflow& flow, const SequenceRequest& request) {
  const FlagTable flags(flow, {&request, 1});
  std::vector<SlotSet> computable;
  for (int v = 0; v < flow.size(); ++v) {
    std::vector<Slot> slots;
    std::ranges::copy_if(flags.Reached(v), back_inserter(slots),
                         [&](const Slot& slot) { return (flags.Of(v, slot).valid & 1U) != 0; });
    computable.emplace_back(std::move(slots));
  }
  return computable;
}

void Merge(Rows& rows, const Rows& other) {
  for (size_t v = 0; v < rows.size(); ++v) {
    rows[v].slots.Merge(other[v].slots);
    for (size_t r = 0; r < rows[v].conditional_users.size(); ++r) {
      rows[v].conditional_users[r].Merge(other[v].conditional_users[r]);
    }
  }
}

}  // namespace jebena
