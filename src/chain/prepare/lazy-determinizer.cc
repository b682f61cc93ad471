#include "chain/prepare/lazy-determinizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "chain/prepare/pdf-graph.h"

namespace jebena {

LazyDeterminizer::LazyDeterminizer(Wfst acceptor) : graph_(std::move(acceptor)) {
  for (Wfst::State& state : graph_.states) {
    SortArcs(state);
    singles_.push_back({Size(singles_), 0});
  }
}

std::span<const LazyDeterminizer::Element> LazyDeterminizer::Elements(int state) const {
  if (state < Size(singles_)) return {&singles_[state], 1};
  return *subsets_[state - Size(singles_)];
}

float LazyDeterminizer::FinalCost(int state) const {
  float best = kInfiniteCost;
  for (const Element& element : Elements(state)) {
    best = std::min(best, element.residual + graph_.states[element.state].final_cost);
  }
  return best;
}

std::vector<int> LazyDeterminizer::Labels(int state) const {
  std::vector<int> labels;
  for (const Element& element : Elements(state)) {
    for (const Wfst::Arc& arc : graph_.states[element.state].arcs) labels.push_back(arc.input);
  }
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

std::optional<LazyDeterminizer::Step> LazyDeterminizer::Follow(int state, int label) {
  if (state < Size(singles_) && state != start()) return Compute(state, label);
  const auto [step, is_new] = steps_.try_emplace({state, label});
  if (is_new) step->second = Compute(state, label);
  return step->second;
}

std::optional<LazyDeterminizer::Step> LazyDeterminizer::Compute(int state, int label) {
  // Rounding lets subsets recur, whatever path and order led to them.
  constexpr float kQuantum = 0x1p-14F;
  reached_.clear();
  float best = kInfiniteCost;
  for (const Element& element : Elements(state)) {
    const std::vector<Wfst::Arc>& arcs = graph_.states[element.state].arcs;
    auto arc = std::ranges::lower_bound(arcs, label, {}, &Wfst::Arc::input);
    for (; arc != arcs.end() && arc->input == label; ++arc) {
      if (arc->cost == kInfiniteCost) continue;
      reached_.push_back({arc->to, element.residual + arc->cost});
      best = std::min(best, reached_.back().residual);
    }
  }
  if (reached_.empty()) return std::nullopt;
  std::sort(reached_.begin(), reached_.end());
  const auto same_state = [](const Element& a, const Element& b) { return a.state == b.state; };
  reached_.erase(std::unique(reached_.begin(), reached_.end(), same_state), reached_.end());
  if (reached_.size() == 1) return Step{reached_.front().state, best};

  for (Element& element : reached_) {
    element.residual = std::round((element.residual - best) / kQuantum) * kQuantum;
  }
  const auto [subset, is_new] = numbers_.try_emplace(reached_, Size(singles_) + Size(subsets_));
  if (is_new) {
    subsets_.push_back(&subset->first);
    elements_held_ += reached_.size();
  }
  return Step{subset->second, best};
}

void LazyDeterminizer::LimitMemory() {
  constexpr size_t kMaxElements = 1 << 22;
  constexpr size_t kMaxSteps = 1 << 19;
  if (elements_held_ < kMaxElements && steps_.size() < kMaxSteps) return;
  numbers_.clear();
  subsets_.clear();
  steps_.clear();
  elements_held_ = 0;
}

}  // namespace jebena
