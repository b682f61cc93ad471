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
  struct LmState {
    [[nodiscard]] bool active() const { return total > 0; }

    int length = 0;
    std::map<int, int64_t> counts;  // By the next phone. 0 is the end of the sentence.
    int64_t total = 0;
    int backoff = -1;    // Without the oldest phone.
    int prefix = -1;     // Without the newest phone.
    int dependents = 0;  // Active states that end with this one, or with it and one more phone.
  };

  int Extend(int state, int phone);
  [[nodiscard]] bool Prunable(int state) const;
  // Of log-likelihood, if the state gave its counts to its back-off state.
  [[nodiscard]] double Loss(int state) const;
  // Returns the states that `state` depends on.
  std::vector<int> AddDependents(int state, int change);
  void MoveCounts(int from, int to);
  void Prune();
  // The longest active history that the state's, followed by `phone`, ends with.
  [[nodiscard]] int ActiveAfter(int state, int phone) const;

  PhoneLmOptions options_;
  std::vector<LmState> states_;
  PairMap<int> extensions_;  // By state and phone.
};

}  // namespace jebena
