// A language model as a deterministic acceptor whose states are made when they are reached.
#pragma once

#include <optional>
#include <vector>

#include "fst/flat-wfst.h"
#include "fst/numbering.h"

namespace jebena {

class WordScorer {
 public:
  struct Step {
    int state;
    float cost;
  };

  virtual ~WordScorer() = default;

  // Forgets all states, so that memory does not grow from one utterance to the next.
  virtual Step Restart() = 0;
  // Nothing if the word cannot come there.
  virtual std::optional<Step> Advance(int state, int word) = 0;
  // It may be infinite.
  virtual float FinalCost(int state) = 0;
};

// Words cost what the cheapest path with those inputs does.
class GrammarScorer final : public WordScorer {
 public:
  // Throws if its epsilons form a cycle.
  explicit GrammarScorer(FlatWfst grammar);

  Step Restart() override;
  std::optional<Step> Advance(int state, int word) override;
  float FinalCost(int state) override;

 private:
  using Subset = std::map<int, float>;  // States of the grammar, with their residual costs.

  Step Close(Subset subset);

  FlatWfst grammar_;
  Numbering<Subset> subsets_;
};

// For a G.fst, whose back-off arcs have the input #0.
FlatWfst OutputAcceptor(FlatWfst graph);

}  // namespace jebena
