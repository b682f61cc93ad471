// OpenFst's minimiser drops paths of a nondeterministic graph, which changes sums over paths. This
// one refines colours: a state's next colour is a hash of its arcs and of the colours at their
// ends.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "fst/algorithms/algorithms.h"
#include "fst/hash-index.h"

namespace jebena {
namespace {

// Adding 0 turns -0 into 0.
float Round(float cost, float delta) { return std::round(cost / delta) * delta + 0.0F; }

// A state that is alone in its colour stays so, and so drops out of the refinement.
class Colouring {
 public:
  explicit Colouring(const Wfst& graph) : open_(graph.states.size()), leaders_(open_.size()) {
    std::iota(open_.begin(), open_.end(), 0);
    colours_.reserve(graph.states.size());
    edges_.reserve(graph.NumArcs());
    for (const Wfst::State& state : graph.states) {
      for (const Wfst::Arc& arc : state.arcs) {
        edges_.push_back({Hash(Hash(arc.input, arc.output), std::bit_cast<uint32_t>(arc.cost)),
                          Size(colours_), arc.to});
      }
      colours_.push_back(Hash(0, std::bit_cast<uint32_t>(state.final_cost)));
    }
  }

  // For each state, the first that is equivalent to it.
  std::vector<int> Leaders() && {
    constexpr int kRoundsPerCount = 3;  // Counting the colours costs more than refining them.
    for (int before = Size(open_) + 1, followers = Size(open_); followers < before;) {
      for (int round = 0; round < kRoundsPerCount; ++round) Refine();
      before = std::exchange(followers, FindLeaders());
    }
    return std::move(leaders_);
  }

 private:
  struct Edge {
    uint64_t symbol;
    int from;
    int to;
  };

  void Refine() {
    next_.clear();
    auto edge = edges_.begin();
    for (const int state : open_) {
      uint64_t colour = Hash(colours_[state]);
      for (; edge != edges_.end() && edge->from == state; ++edge)
        colour += Hash(edge->symbol + colours_[edge->to]);
      next_.push_back(colour);
    }
    for (int i = 0; i < Size(open_); ++i) colours_[open_[i]] = next_[i];
  }

  // Returns how many states follow another.
  int FindLeaders() {
    HashIndex index;
    std::vector<bool> has_peer(colours_.size());
    int followers = 0;
    for (const int state : open_) {
      const uint64_t colour = colours_[state];
      leaders_[state] = index.FindOrAdd(
          colour, [&](int other) { return colours_[other] == colour; }, state);
      if (leaders_[state] == state) continue;
      has_peer[state] = has_peer[leaders_[state]] = true;
      ++followers;
    }
    std::erase_if(open_, [&](int state) { return !has_peer[state]; });
    std::erase_if(edges_, [&](const Edge& edge) { return !has_peer[edge.from]; });
    return followers;
  }

  std::vector<int> open_;
  std::vector<Edge> edges_;     // Out of those.
  std::vector<uint64_t> next_;  // Their next colours.
  // Per state.
  std::vector<uint64_t> colours_;
  std::vector<int> leaders_;
};

}  // namespace

Wfst MinimizeEncoded(Wfst graph, float delta) {
  if (graph.empty()) return {};
  for (Wfst::State& state : graph.states) {
    state.final_cost = Round(state.final_cost, delta);
    for (Wfst::Arc& arc : state.arcs) arc.cost = Round(arc.cost, delta);
  }
  std::vector<int> numbers = Colouring(graph).Leaders();
  for (int state = 0, count = 0; state < Size(numbers); ++state)
    numbers[state] = numbers[state] == state ? count++ : numbers[numbers[state]];
  Renumber(graph, numbers);
  return graph;
}

}  // namespace jebena
