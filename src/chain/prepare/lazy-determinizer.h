// The tropical determinisation of an acceptor without epsilons, computed on demand and cached.
// normalization.fst is far too large to determinise, but chunks keep asking for the same small part
// of it.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "fst/numbering.h"
#include "fst/wfst.h"

namespace jebena {

class LazyDeterminizer {
 public:
  struct Step {
    int to;
    float cost;
  };

  // The acceptor must not be empty.
  explicit LazyDeterminizer(Wfst acceptor);

  [[nodiscard]] int start() const { return graph_.start; }
  [[nodiscard]] float FinalCost(int state) const;
  // In ascending order.
  [[nodiscard]] std::vector<int> Labels(int state) const;
  // Nothing if the state has no such arc.
  std::optional<Step> Follow(int state, int label);

  // Clears the cache if it has grown large. That invalidates the numbers of subsets.
  void LimitMemory();

 private:
  // A state of the acceptor, and its cost above the best of its subset.
  struct Element {
    int state;
    float residual;

    auto operator<=>(const Element&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  using Subset = std::vector<Element>;

  [[nodiscard]] std::span<const Element> Elements(int state) const;
  std::optional<Step> Compute(int state, int label);

  Wfst graph_;
  // A subset of one has the number of its element. Larger ones come after those.
  std::vector<Element> singles_;
  std::map<Subset, int> numbers_;
  std::vector<const Subset*> subsets_;
  PairMap<std::optional<Step>> steps_;
  size_t elements_held_ = 0;
  Subset reached_;
};

}  // namespace jebena
