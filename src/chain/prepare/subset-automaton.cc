#include "chain/prepare/subset-automaton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "chain/prepare/pdf-graph.h"

namespace jebena {

SubsetAutomaton::SubsetAutomaton(Wfst acceptor) : graph_(std::move(acceptor)) {
  for (Wfst::State& state : graph_.states) {
    SortArcs(state);
    singles_.push_back({Size(singles_), 0});
  }
}

std::span<const SubsetAutomaton::Member> SubsetAutomaton::Members(int state) const {
  if (state < Size(singles_)) return {&singles_[state], 1};
  return *subsets_[state - Size(singles_)];
}

float SubsetAutomaton::FinalCost(int state) const {
  float best = kInfiniteCost;
  for (const Member& member : Members(state)) {
    best = std::min(best, member.excess + graph_.states[member.state].final_cost);
  }
  return best;
}

std::vector<int> SubsetAutomaton::Labels(int state) const {
  std::vector<int> labels;
  for (const Member& member : Members(state)) {
    for (const Wfst::Arc& arc : graph_.states[member.state].arcs) labels.push_back(arc.input);
  }
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

std::optional<SubsetAutomaton::Step> SubsetAutomaton::Follow(int state, int label) {
  if (state < Size(singles_) && state != start()) return Compute(state, label);
  const auto [step, is_new] = steps_.try_emplace({state, label});
  if (is_new) step->second = Compute(state, label);
  return step->second;
}

std::optional<SubsetAutomaton::Step> SubsetAutomaton::Compute(int state, int label) {
  // Rounding lets subsets recur, whatever path and order led to them.
  constexpr float kQuantum = 0x1p-14F;
  reached_.clear();
  float best = kInfiniteCost;
  for (const Member& member : Members(state)) {
    const std::vector<Wfst::Arc>& arcs = graph_.states[member.state].arcs;
    auto arc = std::partition_point(arcs.begin(), arcs.end(),
                                    [&](const Wfst::Arc& other) { return other.input < label; });
    for (; arc != arcs.end() && arc->input == label; ++arc) {
      if (arc->cost == kInfiniteCost) continue;
      reached_.push_back({arc->to, member.excess + arc->cost});
      best = std::min(best, reached_.back().excess);
    }
  }
  if (reached_.empty()) return std::nullopt;
  std::sort(reached_.begin(), reached_.end());
  const auto same_state = [](const Member& a, const Member& b) { return a.state == b.state; };
  reached_.erase(std::unique(reached_.begin(), reached_.end(), same_state), reached_.end());
  if (reached_.size() == 1) return Step{reached_.front().state, best};

  for (Member& member : reached_) {
    member.excess = std::round((member.excess - best) / kQuantum) * kQuantum;
  }
  const auto [subset, is_new] = numbers_.try_emplace(reached_, Size(singles_) + Size(subsets_));
  if (is_new) {
    subsets_.push_back(&subset->first);
    members_held_ += reached_.size();
  }
  return Step{subset->second, best};
}

void SubsetAutomaton::LimitMemory() {
  constexpr size_t kMostMembers = 1 << 22;
  constexpr size_t kMostSteps = 1 << 19;
  if (members_held_ < kMostMembers && steps_.size() < kMostSteps) return;
  numbers_.clear();
  subsets_.clear();
  steps_.clear();
  members_held_ = 0;
}

}  // namespace jebena
