#include "nnet/plan/rows.h"

#include <algorithm>

#include "base/text.h"

namespace jebena {
namespace {

SlotSet SlotsRead(const Read& read, const SlotSet& users) {
  std::vector<Slot> slots;
  slots.reserve(users.size());
  for (const Slot& user : users) {
    if (const std::optional<Slot> slot = read.map(user)) slots.push_back(*slot);
  }
  return SlotSet(std::move(slots));
}

enum class Follow { kEveryRead, kUnconditionalReads };

// Per vertex, the slots that the outputs lead to. Computable sets can be infinite; these are not.
std::vector<SlotSet> ReachedSlots(const Dataflow& flow, const std::vector<VertexSlots>& outputs,
                                  Follow follow) {
  std::vector<SlotSet> reached(flow.size());
  for (const VertexSlots& output : outputs) reached[output.vertex] = output.slots;
  for (int v = flow.size() - 1; v >= 0; --v) {
    for (const Read& read : flow[v].reads) {
      if (read.is_conditional && follow == Follow::kUnconditionalReads) continue;
      reached[read.source].Merge(SlotsRead(read, reached[v]));
    }
  }
  return reached;
}

// Evaluates the formula of one vertex.
class Evaluator {
 public:
  Evaluator(const Vertex& vertex, const std::vector<SlotSet>& computable)
      : vertex_(vertex), computable_(computable) {}

  [[nodiscard]] bool Holds(const Formula& formula, const Slot& slot) const {
    const auto holds = [&](const Formula& operand) { return Holds(operand, slot); };
    switch (formula.kind) {
      case Formula::Kind::kAll:
        return std::all_of(formula.operands.begin(), formula.operands.end(), holds);
      case Formula::Kind::kFirstOf:
        return std::any_of(formula.operands.begin(), formula.operands.end(), holds);
      case Formula::Kind::kOptional:
        return true;
      case Formula::Kind::kRead:
        break;
    }
    const Read& read = vertex_.reads[formula.read];
    const std::optional<Slot> source = read.map(slot);
    return source && computable_[read.source].Contains(*source);
  }

  // Adds `slot` to the list of each read that it uses. `formula` must hold there.
  void Collect(const Formula& formula, const Slot& slot,
               std::vector<std::vector<Slot>>& users) const {
    if (formula.kind == Formula::Kind::kRead) users[formula.read].push_back(slot);
    for (const Formula& operand : formula.operands) {
      if (formula.kind != Formula::Kind::kAll && !Holds(operand, slot)) continue;
      Collect(operand, slot, users);
      if (formula.kind == Formula::Kind::kFirstOf) return;
    }
  }

 private:
  const Vertex& vertex_;
  const std::vector<SlotSet>& computable_;
};

std::vector<SlotSet> ConditionalUsers(const Vertex& vertex, const SlotSet& slots,
                                      const std::vector<SlotSet>& computable) {
  std::vector<std::vector<Slot>> users(vertex.reads.size());
  if (std::any_of(vertex.reads.begin(), vertex.reads.end(),
                  [](const Read& read) { return read.is_conditional; })) {
    const Evaluator evaluator(vertex, computable);
    for (const Slot& slot : slots) evaluator.Collect(vertex.formula, slot, users);
  }
  return {users.begin(), users.end()};
}

// Such as "t = -2 to 9 (context 2 and 1)", measured from the output's first and last frames.
std::string DescribeSpan(const SlotSet& slots, const SlotSet& output) {
  const auto [first, last] = slots.TimeSpan();
  const auto [first_output, last_output] = output.TimeSpan();
  return fmt::format("t = {} to {} (left context {}, right context {})", first, last,
                     first_output - first, last - last_output);
}

Error NotComputable(const Dataflow& flow, const SequenceRequest& request,
                    const VertexSlots& output) {
  const std::string name = Quote(flow[output.vertex].name);
  const std::vector<SlotSet> required = ReachedSlots(flow, {output}, Follow::kUnconditionalReads);
  for (int v = 0; v < flow.size(); ++v) {
    if (flow[v].kind != Vertex::Kind::kInput || required[v].empty()) continue;
    const auto given = std::find_if(request.inputs.begin(), request.inputs.end(),
                                    [v](const VertexSlots& input) { return input.vertex == v; });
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

}  // namespace

std::vector<SlotSet> ComputableSlots(const Dataflow& flow, const SequenceRequest& request) {
  const std::vector<SlotSet> reached = ReachedSlots(flow, request.outputs, Follow::kEveryRead);
  std::vector<SlotSet> computable(flow.size());
  for (const VertexSlots& input : request.inputs) computable[input.vertex] = input.slots;
  for (int v = 0; v < flow.size(); ++v) {
    if (flow[v].kind == Vertex::Kind::kInput) continue;
    const Evaluator evaluator(flow[v], computable);
    std::vector<Slot> slots;
    slots.reserve(reached[v].size());
    for (const Slot& slot : reached[v]) {
      if (evaluator.Holds(flow[v].formula, slot)) slots.push_back(slot);
    }
    computable[v] = SlotSet(std::move(slots));
  }
  return computable;
}

Rows NeededRows(const Dataflow& flow, const SequenceRequest& request) {
  const std::vector<SlotSet> computable = ComputableSlots(flow, request);
  Rows rows(flow.size());
  for (const VertexSlots& output : request.outputs) {
    if (computable[output.vertex] != output.slots) throw NotComputable(flow, request, output);
    rows[output.vertex].slots = output.slots;
  }
  for (int v = flow.size() - 1; v >= 0; --v) {
    const Vertex& vertex = flow[v];
    rows[v].conditional_users = ConditionalUsers(vertex, rows[v].slots, computable);
    for (int r = 0; r < Size(vertex.reads); ++r) {
      const Read& read = vertex.reads[r];
      rows[read.source].slots.Merge(SlotsRead(read, rows[v].Users(vertex, r)));
    }
  }
  return rows;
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
