#include "nnet/plan/flags.h"

#include "nnet/plan/fixed-shifts.h"
#include "nnet/plan/slot-propagator.h"
#include "nnet/plan/time-bounds.h"

namespace jebena {
namespace {

constexpr SequenceSet kAll = ~SequenceSet{0};
constexpr Flags kOn{kAll, kAll, kAll};

Flags Least(const Flags& a, const Flags& b) {
  return {a.present & b.present, a.valid & b.valid, a.on & b.on};
}
Flags Greatest(const Flags& a, const Flags& b) {
  return {a.present | b.present, a.valid | b.valid, a.on | b.on};
}

}  // namespace

FlagTable::FlagTable(const Dataflow& flow, std::span<const SequenceRequest> sequences)
    : flow_(flow), bounds_(TimeBounds(flow, Union(sequences).inputs)) {
  JEBENA_CHECK(Size(sequences) <= kSequencesPerSet);
  for (const SequenceRequest& sequence : sequences) {
    Interval& span = spans_.emplace_back(Interval::None());
    for (const VertexSlots& input : sequence.inputs) span = span.Spanning(input.slots.TimeSpan());
    whole_span_ = whole_span_.Spanning(span);
  }
  const auto sources = [this](int v, const Slot& slot, const auto& visit) {
    for (int r = 0; r < Size(flow_[v].reads); ++r) {
      const Read& read = flow_[v].reads[r];
      read.ForEachSlot(slot, TimesOf(read), [&](const Slot& source, int) { visit(r, source); });
    }
  };
  reached_ = SlotPropagator(flow, sources, std::bind_front(&FlagTable::WholeSequences, this))
                 .From(Union(sequences).outputs);
  for (const SlotSet& slots : reached_) flags_.emplace_back(slots.size());

  for (int n = 0; n < Size(sequences); ++n) {
    for (const VertexSlots& input : sequences[n].inputs) Supply(input, SequenceSet{1} << n);
  }
  for (const Group& group : flow.groups()) {
    // Each round of a loop settles at least one more slot, and usually all those of one vertex.
    int64_t rounds_left = 1;
    for (int v = group.begin; group.is_loop && v < group.end; ++v)
      rounds_left += reached_[v].size();
    while (Update(group) && --rounds_left > 0) {
    }
    if (flow[group.begin].sequence_stride > 0) KeepWithinInputs(group.begin);
  }
}

SlotSet FlagTable::WholeSequences(int vertex, const SlotSet& wanted) const {
  const int stride = flow_[vertex].sequence_stride;
  const Interval times = bounds_[vertex].Within(whole_span_);
  std::vector<Slot> slots;
  for (int rank = 0; rank < wanted.size(); ++rank) {
    if (rank > 0 && wanted[rank].x == wanted[rank - 1].x) continue;
    for (int t = times.first + FloorModulo(-times.first, stride); t <= times.last; t += stride)
      slots.push_back({wanted[rank].x, t});
  }
  return SlotSet(std::move(slots));
}

void FlagTable::KeepWithinInputs(int vertex) {
  for (int rank = 0; rank < reached_[vertex].size(); ++rank) {
    const SequenceSet inside = Spanning(reached_[vertex][rank].t);
    flags_[vertex][rank] = Least(flags_[vertex][rank], {inside, inside, inside});
  }
}

void FlagTable::Supply(const VertexSlots& input, SequenceSet sequence) {
  for (const Slot& slot : input.slots) {
    const int rank = reached_[input.vertex].Find(slot);
    if (rank == SlotSet::kAbsent) continue;
    const SequenceSet on = input.masked.Contains(slot) ? 0 : sequence;
    flags_[input.vertex][rank] = Greatest(flags_[input.vertex][rank], {sequence, on, on});
  }
}

bool FlagTable::Update(const Group& group) {
  bool has_changed = false;
  for (int v = group.begin; v < group.end; ++v) {
    if (flow_[v].kind == Vertex::Kind::kInput) continue;
    if (!group.is_loop && HasOnlyFixedShifts(flow_[v])) {
      std::fill(flags_[v].begin(), flags_[v].end(), kOn);
      for (const Read& read : flow_[v].reads) {
        MatchRanks(read, reached_[v], reached_[read.source], [&](int rank, int source) {
          flags_[v][rank] = source == SlotSet::kAbsent
                                ? Flags()
                                : Least(flags_[v][rank], flags_[read.source][source]);
        });
      }
      continue;
    }
    for (int rank = 0; rank < reached_[v].size(); ++rank) {
      const Flags flags = Evaluate(flow_[v], flow_[v].formula, reached_[v][rank]);
      has_changed |= std::exchange(flags_[v][rank], flags) != flags;
    }
  }
  return has_changed;
}

Flags FlagTable::Evaluate(const Vertex& vertex, const Formula& formula, const Slot& slot) const {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::kOptional) return kOn;
  if (formula.kind == Kind::kRead) {
    const Read& read = vertex.reads[formula.read];
    const std::optional<Slot> source = read.map(slot);
    return !source ? Flags() : read.window ? EvaluateWindow(read, slot) : Of(read.source, *source);
  }
  Flags result = formula.kind == Kind::kFirstOf ? Flags() : kOn;
  for (const Formula& operand : formula.operands) {
    Flags next = Evaluate(vertex, operand, slot);
    if (formula.kind == Kind::kFirstOf) next.on &= ~result.valid;
    result = formula.kind == Kind::kFirstOf ? Greatest(result, next) : Least(result, next);
  }
  if (formula.kind == Kind::kPassthrough) result.valid = result.present;
  if (formula.kind == Kind::kActive) result.valid = result.on;
  return result;
}

Flags FlagTable::EvaluateWindow(const Read& read, const Slot& slot) const {
  if (read.PoolsSequence()) {
    SequenceSet any = 0;
    ForEachSource(read, slot, kAll, [&](int, int, SequenceSet users) { any |= users; });
    return {kAll, any, any};
  }
  Flags result;
  if (read.window->required) {
    result = kOn;
    read.ForEachRequiredSlot(
        slot, [&](const Slot& source) { result = Least(result, Of(read.source, source)); });
  } else {
    read.ForEachSlot(slot, TimesOf(read), [&](const Slot& source, int) {
      result = Greatest(result, Of(read.source, source));
    });
  }
  return result;
}

SequenceSet FlagTable::Spanning(int t) const {
  SequenceSet sequences = 0;
  for (int n = 0; n < Size(spans_); ++n)
    sequences |= spans_[n].Contains(t) ? SequenceSet{1} << n : 0;
  return sequences;
}

}  // namespace jebena
