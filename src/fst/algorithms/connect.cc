#include <algorithm>
#include <numeric>
#include <utility>

#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

// `for_each_next(state, visit)` gives the neighbours. The search is breadth-first, which in most
// graphs is the order of the states in memory.
template <class ForEachNext>
std::vector<bool> Reachable(int states, std::vector<int> queue, const ForEachNext& for_each_next) {
  std::vector<bool> is_reached(states);
  for (const int state : queue) is_reached[state] = true;
  for (size_t done = 0; done < queue.size(); ++done) {
    for_each_next(queue[done], [&](int next) {
      if (is_reached[next]) return;
      is_reached[next] = true;
      queue.push_back(next);
    });
  }
  return is_reached;
}

std::vector<bool> Accessible(const Wfst& graph) {
  return Reachable(Size(graph.states), {graph.start}, [&](int state, const auto& visit) {
    for (const Wfst::Arc& arc : graph.states[state].arcs) visit(arc.to);
  });
}

std::vector<bool> Coaccessible(const Wfst& graph) {
  std::vector<size_t> firsts(graph.states.size() + 1);  // Of each state's sources.
  ForEachArc(graph, [&](const Wfst::Arc& arc) { ++firsts[arc.to]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<int> sources(firsts.back());
  std::vector<int> finals;
  for (int from = 0; from < Size(graph.states); ++from) {
    for (const Wfst::Arc& arc : graph.states[from].arcs) sources[--firsts[arc.to]] = from;
    if (graph.states[from].is_final()) finals.push_back(from);
  }
  return Reachable(Size(graph.states), std::move(finals), [&](int state, const auto& visit) {
    for (size_t i = firsts[state]; i < firsts[state + 1]; ++i) visit(sources[i]);
  });
}

}  // namespace

Wfst Connect(Wfst graph) {
  if (graph.empty()) return {};
  for (Wfst::State& state : graph.states)
    std::erase_if(state.arcs, [](const Wfst::Arc& arc) { return arc.cost == kInfiniteCost; });
  const std::vector<bool> is_accessible = Accessible(graph);
  const std::vector<bool> is_coaccessible = Coaccessible(graph);
  if (!is_coaccessible[graph.start]) return {};
  std::vector<int> numbers(graph.states.size(), Wfst::kNoState);
  for (int state = 0, count = 0; state < Size(numbers); ++state) {
    if (is_accessible[state] && is_coaccessible[state]) numbers[state] = count++;
  }
  Renumber(graph, numbers);
  return graph;
}

void Renumber(Wfst& graph, const std::vector<int>& numbers) {
  int count = 0;
  for (int state = 0; state < Size(numbers); ++state) {
    if (numbers[state] == count) std::swap(graph.states[count++], graph.states[state]);
  }
  if (count == Size(numbers)) return;
  graph.states.resize(count);
  graph.start = numbers[graph.start];
  for (Wfst::State& state : graph.states) {
    for (Wfst::Arc& arc : state.arcs) arc.to = numbers[arc.to];
    std::erase_if(state.arcs, [](const Wfst::Arc& arc) { return arc.to == Wfst::kNoState; });
  }
}

}  // namespace jebena
