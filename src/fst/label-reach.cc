#include "fst/label-reach.h"

#include <algorithm>

#include "base/limits.h"

namespace jebena {
namespace {

// Depth first along the arcs without an output, from the start and then from all other states.
// Returns whether such arcs form a cycle of several states.
template <class VisitLabel, class LeaveState>
bool Traverse(const FlatWfst& graph, const VisitLabel& visit_label, const LeaveState& leave) {
  enum class Mark : uint8_t { kNew, kOpen, kDone };
  std::vector<Mark> marks(graph.num_states());
  std::vector<std::pair<int, int>> stack;  // A state, and its next arc.
  bool has_cycle = false;
  const auto enter = [&](int state) {
    has_cycle |= marks[state] == Mark::kOpen;
    if (marks[state] != Mark::kNew) return;
    marks[state] = Mark::kOpen;
    stack.emplace_back(state, graph.first_arcs[state]);
  };
  for (int i = 0; i < graph.num_states(); ++i) {
    enter((std::max(graph.start, 0) + i) % graph.num_states());
    while (!stack.empty()) {
      const auto [state, next] = stack.back();
      if (next == graph.first_arcs[state + 1]) {
        marks[state] = Mark::kDone;
        leave(state);
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      if (const Wfst::Arc& arc = graph.arcs[next]; arc.output != kEpsilon) {
        visit_label(arc.output);
      } else if (arc.to != state) {
        enter(arc.to);
      }
    }
  }
  return has_cycle;
}

void MergeOverlaps(std::vector<LabelReach::Interval>& intervals) {
  std::ranges::sort(intervals, {}, &LabelReach::Interval::begin);
  size_t count = 0;
  for (const LabelReach::Interval& next : intervals) {
    if (count > 0 && next.begin <= intervals[count - 1].end) {
      intervals[count - 1].end = std::max(intervals[count - 1].end, next.end);
    } else {
      intervals[count++] = next;
    }
  }
  intervals.resize(count);
}

}  // namespace

int LargestOutput(const FlatWfst& graph) {
  int largest = kEpsilon;
  for (const Wfst::Arc& arc : graph.arcs) largest = std::max(largest, arc.output);
  Require(largest < kMaxDim, "the graph has the word {}; the limit is {}", largest, kMaxDim - 1);
  return largest;
}

LabelReach::LabelReach(const FlatWfst& graph)
    : final_label_(LargestOutput(graph) + 1), sets_(graph.num_states()) {
  std::vector<Interval> scratch;
  for (bool repeats = true; repeats;) {
    bool has_grown = false;
    const auto update = [&](int state) { has_grown |= Update(graph, state, scratch); };
    const auto ignore = [](int /*label*/) {};
    repeats = Traverse(graph, ignore, update) && has_grown;
  }
}

bool LabelReach::Update(const FlatWfst& graph, int state, std::vector<Interval>& scratch) {
  scratch.clear();
  if (graph.final_costs[state] != kInfiniteCost)
    scratch.push_back({final_label_, final_label_ + 1});
  int successor = state;
  for (const Wfst::Arc& arc : graph.ArcsOf(state)) {
    if (arc.output != kEpsilon) {
      scratch.push_back({arc.output, arc.output + 1});
    } else if (arc.to != state) {
      successor = arc.to;
      scratch.insert(scratch.end(), Of(successor).begin(), Of(successor).end());
    }
  }
  MergeOverlaps(scratch);
  if (std::ranges::equal(scratch, Of(state))) return false;
  if (std::ranges::equal(scratch, Of(successor))) {  // As along a word's last phones.
    sets_[state] = sets_[successor];
    return true;
  }
  Require(intervals_.size() + scratch.size() < size_t{1} << 28,
          "the graph's words are not numbered for look-ahead");
  sets_[state] = {Size(intervals_), Size(scratch)};
  intervals_.insert(intervals_.end(), scratch.begin(), scratch.end());
  return true;
}

std::vector<int> LookaheadLabels(const FlatWfst& graph) {
  std::vector<int> labels(LargestOutput(graph) + 1);
  int count = 0;
  const auto number = [&](int label) {
    if (labels[label] == kEpsilon) labels[label] = ++count;
  };
  Traverse(graph, number, [](int /*state*/) {});
  return labels;
}

}  // namespace jebena
