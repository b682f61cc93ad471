#include "nnet/plan/not-computable.h"

#include <algorithm>

#include "base/text.h"
#include "nnet/plan/slot-propagator.h"

namespace jebena {
namespace {

// Per vertex, the slots that `output` cannot do without, whatever is supplied.
std::vector<SlotSet> RequiredSlots(const Dataflow& flow, const VertexSlots& output) {
  const auto sources = [&](int v, const Slot& slot, const auto& visit) {
    for (int r = 0; r < Size(flow[v].reads); ++r) {
      const Read& read = flow[v].reads[r];
      if (read.is_conditional) continue;
      read.ForEachRequiredSlot(slot, [&](const Slot& source) { visit(r, source); });
    }
  };
  return SlotPropagator(flow, sources).From({output});
}

// Such as "t = -2 to 9 (context 2 and 1)", measured from the output's first and last frames.
std::string DescribeSpan(const SlotSet& slots, const SlotSet& output) {
  const auto [first, last] = slots.TimeSpan();
  const auto [first_output, last_output] = output.TimeSpan();
  return fmt::format("t = {} to {} (left context {}, right context {})", first, last,
                     first_output - first, last - last_output);
}

}  // namespace

Error NotComputable(const Dataflow& flow, const SequenceRequest& request,
                    const VertexSlots& output) {
  const std::string name = Quote(flow[output.vertex].name);
  const std::vector<SlotSet> required = RequiredSlots(flow, output);
  for (int v = 0; v < flow.size(); ++v) {
    if (flow[v].kind != Vertex::Kind::kInput || required[v].empty()) continue;
    const auto given = std::ranges::find(request.inputs, v, &VertexSlots::vertex);
    if (given == request.inputs.end() || given->slots.empty()) {
      return Error("output {} needs the input {}, which is not given", name, Quote(flow[v].name));
    }
    for (const Slot& slot : required[v]) {
      if (given->slots.Contains(slot)) continue;
      return Error(
          "too little context: output {} needs {} at {}, but is given {}; t = {}{} is missing",
          name, Quote(flow[v].name), DescribeSpan(required[v], output.slots),
          DescribeSpan(given->slots, output.slots), slot.t,
          slot.x == 0 ? "" : fmt::format(", x = {}", slot.x));
    }
  }
  return Error("too little context: output {} cannot be computed at every requested frame", name);
}

}  // namespace jebena
