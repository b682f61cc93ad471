// The n-gram model of phones behind the denominator graph. It has neither smoothing nor back-off
// arcs: a rare history gives all its counts to a shorter one, and ceases to be a state.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "base/options.h"
#include "fst/numbering.h"
#include "fst/wfst.h"

namespace jebena {

struct PhoneLmOptions {
  void Bind(Options& options);

  int order = 4;
  int unpruned_order = 3;
  int extra_states = 1000;
};

class PhoneLmEstimator {
 public:
  // Throws if the options make no sense.
  explicit PhoneLmEstimator(const PhoneLmOptions& options);

  // Throws an ItemError if the sentence is empty.
  void Count(std::span<const int> phones);

  // Prunes the counts, and returns a deterministic acceptor. Call it once, after some Count().
  Wfst Estimate();

 private:
  // A history: the phones before one, where 0 is the start of the sentence. The first is empty.
  struct Node {
    [[nodiscard]] bool active() const { return total > 0; }

    int length = 0;
    std::map<int, int64_t> counts;  // By the next phone. 0 is the end of the sentence.
    int64_t total = 0;
    int shorter = -1;    // Without the oldest phone.
    int earlier = -1;    // Without the newest phone.
    int dependents = 0;  // Active nodes that end with this one, or with it and one more phone.
  };

  int Extend(int node, int phone);
  [[nodiscard]] bool Prunable(int node) const;
  // Of log-likelihood, if the node gave its counts to the shorter one.
  [[nodiscard]] double Loss(int node) const;
  // Returns the nodes that `node` depends on.
  std::vector<int> AddDependents(int node, int change);
  void MoveCounts(int from, int to);
  void Prune();
  // The longest active history that the node's, followed by `phone`, ends with.
  [[nodiscard]] int ActiveAfter(int node, int phone) const;

  PhoneLmOptions options_;
  std::vector<Node> nodes_;
  PairMap<int> extensions_;  // By node and phone.
};

}  // namespace jebena
