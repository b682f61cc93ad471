#include "chain/prepare/timed-graph.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>
#include <utility>

#include "fst/numbering.h"

namespace jebena {
namespace {

// Breadth first, and so in order of time. Arcs are sorted by label. It may have dead ends.
Wfst Intersect(LazyDeterminizer& graph, LazyDeterminizer* filter) {
  using Step = LazyDeterminizer::Step;
  PairNumbering states;
  Wfst result{.start = states.Number({graph.start(), filter != nullptr ? filter->start() : 0})};
  for (int number = 0; number < states.size(); ++number) {
    if (number == kMaxChunkStates) throw TooManyStatesError();
    const auto [own, other] = states.KeyOf(number);
    Wfst::State& state = result.states.emplace_back();
    state.final_cost = graph.FinalCost(own);
    if (filter != nullptr && state.is_final()) state.final_cost += filter->FinalCost(other);
    for (const int label : graph.Labels(own)) {
      const std::optional<Step> a = graph.Follow(own, label);
      const std::optional<Step> b = filter != nullptr ? filter->Follow(other, label) : Step{};
      if (!a || !b) continue;
      state.arcs.push_back({label, label, a->cost + b->cost, states.Number({a->to, b->to})});
    }
  }
  return result;
}

// Weight pushing: the best path from every state but the start costs 0. Drops the arcs into dead
// ends.
void PushCosts(Wfst& graph) {
  std::vector<double> best(graph.states.size());
  for (int from = Size(best) - 1; from >= 0; --from) {
    Wfst::State& state = graph.states[from];
    std::erase_if(state.arcs, [&](const Wfst::Arc& arc) { return std::isinf(best[arc.to]); });
    best[from] = state.final_cost;
    for (const Wfst::Arc& arc : state.arcs)
      best[from] = std::min(best[from], arc.cost + best[arc.to]);
    const double moved = from == graph.start ? 0 : best[from];
    if (state.is_final()) state.final_cost = static_cast<float>(state.final_cost - moved);
    for (Wfst::Arc& arc : state.arcs)
      arc.cost = static_cast<float>(arc.cost + best[arc.to] - moved);
  }
}

// Of equivalent states, all but the last lose the arcs into them. Costs that differ only by
// rounding count as the same.
void MinimizeAcyclic(Wfst& graph) {
  constexpr float kQuantum = 0x1p-12F;
  std::unordered_map<std::u32string, int> state_of_future(graph.states.size());
  std::vector<int> merged(graph.states.size());
  std::u32string future;
  for (int from = Size(merged) - 1; from >= 0; --from) {
    future.assign(1, graph.states[from].is_final() ? 1 : 0);
    for (Wfst::Arc& arc : graph.states[from].arcs) {
      arc.to = merged[arc.to];
      future.push_back(arc.input);
      future.push_back(arc.to);
      future.push_back(std::lround(arc.cost / kQuantum));
    }
    merged[from] = state_of_future.try_emplace(future, from).first->second;
  }
}

// The states that the start leads to, breadth first.
Wfst Accessible(Wfst graph) {
  std::vector<int> numbers(graph.states.size(), Wfst::kNoState);
  Wfst result{.start = 0};
  result.states.reserve(graph.states.size());
  result.states.push_back(std::move(graph.states[graph.start]));
  for (int from = 0; from < Size(result.states); ++from) {
    for (Wfst::Arc& arc : result.states[from].arcs) {
      if (numbers[arc.to] == Wfst::kNoState) {
        numbers[arc.to] = Size(result.states);
        result.states.push_back(std::move(graph.states[arc.to]));
      }
      arc.to = numbers[arc.to];
    }
  }
  return result;
}

}  // namespace

Wfst CutFrames(const Wfst& graph, std::span<const int> times, int first, int end) {
  const auto first_state_at = [&](int time) {
    return static_cast<int>(std::lower_bound(times.begin(), times.end(), time) - times.begin());
  };
  // The states of time `first` become one, and so do those of time `end`.
  const int offset = first_state_at(first + 1) - 1;
  const int last = first_state_at(end);
  Wfst cut{.start = 0, .states = std::vector<Wfst::State>(last - offset + 1)};
  cut.states.back().final_cost = 0;
  for (int from = first_state_at(first); from < last; ++from) {
    std::vector<Wfst::Arc>& arcs = cut.states[std::max(from - offset, 0)].arcs;
    for (const Wfst::Arc& arc : graph.states[from].arcs) {
      arcs.emplace_back(arc).to = std::min(arc.to, last) - offset;
    }
  }
  return cut;
}

Wfst DeterminizeAndMinimize(Wfst graph, LazyDeterminizer* filter) {
  LazyDeterminizer deterministic(std::move(graph));
  Wfst result = Intersect(deterministic, filter);
  PushCosts(result);
  if (result.states[result.start].arcs.empty()) return {};
  MinimizeAcyclic(result);
  return Accessible(std::move(result));
}

}  // namespace jebena
