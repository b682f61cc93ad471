// OpenFst's minimiser drops paths of a nondeterministic graph, which changes sums over paths. This
// one refines colours: a state's next colour is a hash of its arcs and of the colours at their
// ends.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

using Colours = std::vector<uint64_t>;

// Counting the colours costs more than refining them.
constexpr int kRoundsPerCount = 4;

// The finaliser of SplitMix64.
uint64_t Hash(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

uint64_t Hash(uint64_t seed, uint64_t value) { return Hash(Hash(seed + 1) + value); }

// Adding 0 turns -0 into 0.
float Round(float cost, float delta) { return std::round(cost / delta) * delta + 0.0F; }

int64_t CountDistinct(Colours colours) {
  std::sort(colours.begin(), colours.end());
  return std::unique(colours.begin(), colours.end()) - colours.begin();
}

// Two states get one colour if they are equivalent.
Colours ColourStates(const Wfst& graph, float delta) {
  struct Edge {
    uint64_t symbol;
    int from;
    int to;
  };
  const auto bits = [&](float cost) { return std::bit_cast<uint32_t>(Round(cost, delta)); };
  Colours colours;
  std::vector<Edge> edges;
  for (const Wfst::State& state : graph.states) {
    for (const Wfst::Arc& arc : state.arcs) {
      edges.push_back({Hash(Hash(arc.input, arc.output), bits(arc.cost)), Size(colours), arc.to});
    }
    colours.push_back(Hash(0, bits(state.final_cost)));
  }
  Colours next(colours.size());
  for (int64_t before = 0, count = 1; count > before;) {
    for (int round = 0; round < kRoundsPerCount; ++round) {
      for (int state = 0; state < Size(colours); ++state) next[state] = Hash(colours[state]);
      for (const Edge& edge : edges) next[edge.from] += Hash(edge.symbol + colours[edge.to]);
      colours.swap(next);
    }
    before = std::exchange(count, CountDistinct(colours));
  }
  return colours;
}

}  // namespace

Wfst MinimizeEncoded(const Wfst& graph, float delta) {
  if (graph.empty()) return {};
  const Colours colours = ColourStates(graph, delta);
  Wfst result;
  std::unordered_map<uint64_t, int> state_of_colour(colours.size());
  std::vector<int> merged;
  for (int state = 0; state < Size(colours); ++state) {
    const auto [found, is_new] = state_of_colour.try_emplace(colours[state], Size(result.states));
    if (is_new) result.states.push_back(graph.states[state]);
    merged.push_back(found->second);
  }
  result.start = merged[graph.start];
  for (Wfst::State& state : result.states) {
    state.final_cost = Round(state.final_cost, delta);
    for (Wfst::Arc& arc : state.arcs) {
      arc.cost = Round(arc.cost, delta);
      arc.to = merged[arc.to];
    }
  }
  return result;
}

}  // namespace jebena
