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
void Extend(SlotSet& slots, int duration) {
  if (Frames(slots) < 2) return;
  const int last = slots.TimeSpan().last;
  const int step = slots.TimeStep();
  std::vector<Slot> added;
  for (const Slot& slot : slots) {
    for (int frame = 1; slot.t == last && frame <= CeilDivide(duration, step); ++frame) {
      added.push_back({slot.x, last + frame * step});
    }
  }
  slots.Merge(SlotSet(std::move(added)));
}

}  // namespace

int BucketOf(int frames) {
  int bucket = 2;
  while (bucket < frames) bucket += std::max(2, bucket / 8);
  return bucket;
}

SequenceRequest PaddedToBucket(std::span<const SequenceRequest> sequences) {
  SequenceRequest padded = Union(sequences);
  // The outputs decide which rows are needed, unless they are one for the whole sequence.
  const SlotSet& outputs = Longest(padded.outputs);
  const SlotSet& measured = Frames(outputs) > 1 ? outputs : Longest(padded.inputs);
  const int duration = (BucketOf(Frames(measured)) - Frames(measured)) * measured.TimeStep();
  for (auto* nodes : {&padded.inputs, &padded.outputs}) {
    for (VertexSlots& node : *nodes) Extend(node.slots, duration);
  }
  return padded;
}

}  // namespace jebena
