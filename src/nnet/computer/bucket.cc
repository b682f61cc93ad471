#include "nnet/computer/bucket.h"

#include <algorithm>

namespace jebena {
namespace {

int Frames(const SlotSet& slots) {
  const auto [first, last] = slots.TimeSpan();
  return slots.empty() ? 0 : (last - first) / slots.TimeStep() + 1;
}

const SlotSet& Longest(const std::vector<VertexSlots>& nodes) {
  return std::ranges::max_element(nodes, {}, [](const auto& node) { return Frames(node.slots); })
      ->slots;
}

// Repeats the slots of the last frame for `duration` more. One frame, such as an i-vector, stays.
// False if the times are so sparse that most slots would be new.
bool Extend(SlotSet& slots, int duration) {
  constexpr int kFewFrames = 16;
  if (Frames(slots) < 2) return true;
  const int last = slots.TimeSpan().last;
  const int step = slots.TimeStep();
  const int frames = CeilDivide(duration, step);
  if (frames > std::max(slots.size(), kFewFrames)) return false;
  std::vector<Slot> added;
  for (const Slot& slot : slots) {
    for (int frame = 1; slot.t == last && frame <= frames; ++frame) {
      added.push_back({slot.x, last + frame * step});
    }
  }
  slots.Merge(SlotSet(std::move(added)));
  return true;
}

}  // namespace

int BucketOf(int frames) {
  int bucket = 2;
  while (bucket < frames) bucket += std::max(2, bucket / 8);
  return bucket;
}

bool TakesBuckets(const Dataflow& flow, const Request& request) {
  // Padding would change which frames share a step of a loop, and so batch-norm's moments there.
  for (int v = 0; v < flow.size(); ++v) {
    const Component* component = flow[v].component;
    if (component != nullptr && component->GetTraits().is_batch_norm && flow.GroupOf(v).is_loop)
      return false;
  }
  // The last time with a derivative goes by the length, and is part of the plan.
  return request.with_gradient && !request.outputs.empty() && !request.max_deriv_time;
}

std::optional<SequenceRequest> PaddedToBucket(std::span<const SequenceRequest> sequences) {
  SequenceRequest padded = Union(sequences);
  // The outputs decide which rows are needed, unless they are one for the whole sequence.
  const SlotSet& outputs = Longest(padded.outputs);
  const SlotSet& measured = Frames(outputs) > 1 ? outputs : Longest(padded.inputs);
  const int duration = (BucketOf(Frames(measured)) - Frames(measured)) * measured.TimeStep();
  for (auto* nodes : {&padded.inputs, &padded.outputs}) {
    for (VertexSlots& node : *nodes) {
      if (!Extend(node.slots, duration)) return std::nullopt;
    }
  }
  return padded;
}

}  // namespace jebena
