// The tropical determinisation of an acceptor without epsilons, computed only where it is walked
// and then remembered. normalization.fst is far too large to determinise, but chunks keep asking
// for the same small part of it.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "fst/numbering.h"
#include "fst/wfst.h"

namespace jebena {

class SubsetAutomaton {
 public:
  struct Step {
    int to;
    float cost;
  };

  // The acceptor must not be empty.
  explicit SubsetAutomaton(Wfst acceptor);

  [[nodiscard]] int start() const { return graph_.start; }
  [[nodiscard]] float FinalCost(int state) const;
  // In ascending order.
  [[nodiscard]] std::vector<int> Labels(int state) const;
  // Nothing if the state has no such arc.
  std::optional<Step> Follow(int state, int label);

  // Between walks: forgets all states and steps, if they have come to take much memory.
  void LimitMemory();

 private:
  // A state of the acceptor, and how much more it costs than the best of its subset.
  struct Member {
    int state;
    float excess;

    auto operator<=>(const Member&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  using Subset = std::vector<Member>;

  [[nodiscard]] std::span<const Member> Members(int state) const;
  std::optional<Step> Compute(int state, int label);

  Wfst graph_;
  // A subset of one has the number of its member. Larger ones come after those.
  std::vector<Member> singles_;
  std::map<Subset, int> numbers_;
  std::vector<const Subset*> subsets_;
  PairMap<std::optional<Step>> steps_;
  size_t members_held_ = 0;
  Subset reached_;
};

}  // namespace jebena
