// HCL composed with G, only as far as the search goes. HCL puts a word out late, so each arc looks
// ahead: it is left out if G has none of the words that can follow, and else it already bears their
// summed probability. G backs off only directly after a word, so that no path comes twice.
#pragma once

#include <unordered_map>

#include "decode/search/search-graph.h"
#include "fst/label-reach.h"
#include "fst/numbering.h"

namespace jebena {

class LazyComposition {
 public:
  // The inputs of `hcl` are the model's transition ids, and G's back-off arcs have no input. Throws
  // if either has a cycle of epsilons.
  LazyComposition(FlatWfst hcl, FlatWfst grammar, const TransitionModel& model);

  // Its states get their arcs from Expand().
  [[nodiscard]] const SearchGraph& graph() const { return graph_; }
  void Expand(int state);

  // Between two searches: if the graph has grown large, it starts anew.
  void LimitMemory();

 private:
  // Before G has backed off, or has gone on without.
  enum class Backoff { kAllowed, kOver };

  struct State {
    int hcl;
    int grammar;
    Backoff backoff;
  };

  // Nothing if it is a dead end.
  std::optional<int> NumberOf(const State& state);
  // Of all words that HCL can put out next, and of the end.
  float LookaheadCost(int hcl_state, int grammar_state);
  // The running sum of the probabilities of a state's arcs.
  const std::vector<double>& CumulativeProbabilities(int grammar_state);

  FlatWfst hcl_;
  FlatWfst grammar_;
  LabelReach reach_;
  std::vector<int> hcl_depths_;
  std::vector<int> grammar_depths_;
  int grammar_levels_;
  std::unordered_map<int, std::vector<double>> cumulative_;

  SearchGraph graph_;
  PairNumbering numbers_;
  std::vector<float> prepaid_;  // What the paths to each state have paid of its next word.
  std::vector<Wfst::Arc> arcs_;
};

}  // namespace jebena
