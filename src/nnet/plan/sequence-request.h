#pragma once

#include <span>
#include <vector>

#include "nnet/plan/slot-set.h"

namespace jebena {

struct VertexSlots {
  int vertex;
  SlotSet slots;
  SlotSet masked;  // Those of an input's slots that its mask turns off.

  bool operator==(const VertexSlots&) const = default;
};

// What one sequence supplies and asks for.
struct SequenceRequest {
  std::vector<VertexSlots> inputs;
  std::vector<VertexSlots> outputs;

  bool operator==(const SequenceRequest&) const = default;
};

// With all rows on. The sequences name the same vertices, in the same order.
inline SequenceRequest Union(std::span<const SequenceRequest> sequences) {
  SequenceRequest all = sequences.front();
  for (const auto list : {&SequenceRequest::inputs, &SequenceRequest::outputs}) {
    for (size_t i = 0; i < (all.*list).size(); ++i) {
      VertexSlots& node = (all.*list)[i];
      node.masked = {};
      for (const SequenceRequest& other : sequences.subspan(1))
        node.slots.Merge((other.*list)[i].slots);
    }
  }
  return all;
}

}  // namespace jebena
