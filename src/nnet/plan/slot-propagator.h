#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "nnet/plan/dataflow.h"
#include "nnet/plan/fixed-shifts.h"
#include "nnet/plan/sequence-request.h"

namespace jebena {

// Propagates sets of slots from the outputs down to all vertices. `sources(v, slot, visit)` calls
// `visit(read, source_slot)` for each slot that is read.
template <class Sources>
class SlotPropagator {
 public:
  // Gives the slots that a vertex of whole sequences has, if it has these.
  using Closure = std::function<SlotSet(int vertex, const SlotSet& slots)>;

  SlotPropagator(const Dataflow& flow, const Sources& sources, Closure close = {})
      : flow_(flow), sources_(sources), close_(std::move(close)), sets_(flow.size()) {}

  std::vector<SlotSet> From(const std::vector<VertexSlots>& outputs) && {
    for (const VertexSlots& output : outputs) sets_[output.vertex] = output.slots;
    std::for_each(flow_.groups().rbegin(), flow_.groups().rend(), [this](const Group& group) {
      if (group.is_loop) PropagateInLoop(group);
      for (int v = group.begin; v < group.end; ++v) Propagate(v);
    });
    return std::move(sets_);
  }

 private:
  void Propagate(int v) {
    if (close_ && flow_[v].sequence_stride > 0) sets_[v] = close_(v, sets_[v]);
    const std::vector<Read>& reads = flow_[v].reads;
    if (reads.size() == 1 && IsFixedShift(reads.front()) && reads.front().map({}) == Slot()) {
      return sets_[reads.front().source].Merge(sets_[v]);
    }
    // Windows overlap, so that a list of all their slots would grow with the square of the length.
    constexpr int kLongestList = 1 << 18;
    std::vector<std::vector<Slot>> listed(reads.size());
    std::vector<SlotSet> merged(reads.size());
    for (std::vector<Slot>& slots : listed) slots.reserve(sets_[v].size());
    for (const Slot& slot : sets_[v]) {
      sources_(v, slot, [&](int r, const Slot& source) {
        listed[r].push_back(source);
        if (Size(listed[r]) == kLongestList) merged[r].Merge(SlotSet(std::exchange(listed[r], {})));
      });
    }
    for (int r = 0; r < Size(reads); ++r) {
      sets_[reads[r].source].Merge(SlotSet(std::move(listed[r])));
      if (!merged[r].empty()) sets_[reads[r].source].Merge(merged[r]);
    }
  }

  void PropagateInLoop(const Group& loop) {
    constexpr int kMostUnaskedFrames = 1 << 18;
    std::vector<std::set<Slot>> seen(loop.end - loop.begin);
    std::vector<std::pair<int, Slot>> pending;
    const auto reach = [&](int v, const Slot& slot) {
      if (loop.Contains(v) && seen[v - loop.begin].insert(slot).second)
        pending.emplace_back(v, slot);
    };
    for (int v = loop.begin; v < loop.end; ++v) {
      for (const Slot& slot : sets_[v]) reach(v, slot);
    }
    while (!pending.empty()) {
      const std::pair<int, Slot> next = pending.back();
      pending.pop_back();
      const Vertex& vertex = flow_[next.first];
      if (Size(seen[next.first - loop.begin]) > sets_[next.first].size() + kMostUnaskedFrames) {
        throw Error("the recurrence through {} never starts: it needs no input that ends",
                    Quote(vertex.name));
      }
      sources_(next.first, next.second,
               [&](int read, const Slot& source) { reach(vertex.reads[read].source, source); });
    }
    for (int v = loop.begin; v < loop.end; ++v) {
      sets_[v] = SlotSet({seen[v - loop.begin].begin(), seen[v - loop.begin].end()});
    }
  }

  const Dataflow& flow_;
  const Sources& sources_;
  Closure close_;
  std::vector<SlotSet> sets_;
};

}  // namespace jebena
