#include "lang/word-scorer.h"

#include <algorithm>
#include <cmath>

namespace jebena {
namespace {

// Whether it is new, or cheaper than before.
bool Relax(std::map<int, float>& costs, int state, float cost) {
  if (cost == kInfiniteCost) return false;
  const auto [entry, is_new] = costs.try_emplace(state, cost);
  if (!is_new && entry->second <= cost) return false;
  entry->second = cost;
  return true;
}

}  // namespace

GrammarScorer::GrammarScorer(FlatWfst grammar) : grammar_(std::move(grammar)) {
  Require(grammar_.start != Wfst::kNoState, "the graph is empty");
  EpsilonDepths(grammar_);
  grammar_.SortArcs(&Wfst::Arc::input);
}

WordScorer::Step GrammarScorer::Restart() {
  subsets_ = {};
  return Close({{grammar_.start, 0}});
}

std::optional<WordScorer::Step> GrammarScorer::Advance(int state, int word) {
  Subset next;
  for (const auto& [from, cost] : subsets_.KeyOf(state)) {
    for (const Wfst::Arc& arc : grammar_.ArcsWith(from, word)) Relax(next, arc.to, cost + arc.cost);
  }
  if (next.empty()) return std::nullopt;
  return Close(std::move(next));
}

float GrammarScorer::FinalCost(int state) {
  float least = kInfiniteCost;
  for (const auto& [from, cost] : subsets_.KeyOf(state)) {
    least = std::min(least, cost + grammar_.final_costs[from]);
  }
  return least;
}

WordScorer::Step GrammarScorer::Close(Subset subset) {
  std::vector<std::pair<int, float>> open(subset.begin(), subset.end());
  while (!open.empty()) {
    const auto [from, cost] = open.back();
    open.pop_back();
    for (const Wfst::Arc& arc : grammar_.ArcsWith(from, kEpsilon)) {
      if (Relax(subset, arc.to, cost + arc.cost)) open.emplace_back(arc.to, cost + arc.cost);
    }
  }
  float least = kInfiniteCost;
  for (const auto& [state, cost] : subset) least = std::min(least, cost);
  // Costs that differ by rounding must not make two states of one.
  constexpr float kDelta = 0x1p-16F;
  for (auto& [state, cost] : subset) cost = std::round((cost - least) / kDelta) * kDelta;
  return {subsets_.Number(subset), least};
}

FlatWfst OutputAcceptor(FlatWfst graph) {
  for (Wfst::Arc& arc : graph.arcs) arc.input = arc.output;
  return graph;
}

}  // namespace jebena
