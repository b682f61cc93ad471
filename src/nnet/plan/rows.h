// Which rows of each vertex can be computed from the inputs, and which the outputs need. Exactly
// those are computed, because batch-norm, statistics and natural gradient would see any others.
#pragma once

#include <vector>

#include "nnet/plan/dataflow.h"
#include "nnet/plan/slot-set.h"

namespace jebena {

struct VertexSlots {
  int vertex;
  SlotSet slots;

  bool operator==(const VertexSlots&) const = default;
};

// What one sequence supplies and asks for.
struct SequenceRequest {
  std::vector<VertexSlots> inputs;
  std::vector<VertexSlots> outputs;

  bool operator==(const SequenceRequest&) const = default;
};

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

// Throws if an output cannot be computed, and says which input frames it lacks.
Rows NeededRows(const Dataflow& flow, const SequenceRequest& request);

// Adds the rows of another sequence.
void Merge(Rows& rows, const Rows& other);

}  // namespace jebena
