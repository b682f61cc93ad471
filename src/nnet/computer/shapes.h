// The rows that each sequence of a request needs. Sequences of one shape are worked out once.
#pragma once

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <vector>

#include "nnet/computer/request.h"
#include "nnet/plan/rows.h"

namespace jebena {

class Shapes {
 public:
  // The sequences that need a slot.
  struct Validity {
    int count = 0;
    int least_length = std::numeric_limits<int>::max();
  };

  // Throws if the request names an unknown node, repeats an index or has too little context.
  Shapes(const Dataflow& flow, const Request& request);

  [[nodiscard]] int sequences() const { return Size(ns_); }
  // From 0, since the request's values of n may have gaps.
  [[nodiscard]] int SequenceOf(const Index& index) const {
    return static_cast<int>(std::ranges::lower_bound(ns_, index.n) - ns_.begin());
  }
  // The number of each sequence's input rows.
  [[nodiscard]] const std::vector<int>& lengths() const { return lengths_; }
  [[nodiscard]] bool differ() const { return differ_; }

  // What any sequence needs. For training on mixed lengths, also the rest of their bucket.
  [[nodiscard]] Rows Union() const;

  [[nodiscard]] bool IsValid(int vertex, const Slot& slot, int n) const {
    return Holds(needs_[shape_of_[n] / kSequencesPerSet].Of(vertex, slot), n);
  }
  [[nodiscard]] Validity ValidityOf(int vertex, const Slot& slot) const;

  // Calls `visit(n)` for each sequence that needs the slot.
  template <class Visit>
  void ForEachValid(int vertex, const Slot& slot, const Visit& visit) const {
    for (int set = 0; set < Size(needs_); ++set)
      ForEachOf(set, needs_[set].Of(vertex, slot), visit);
  }

  // Calls `visit(n, source_slot, tap)` for each row that the slot's rows take by the read.
  template <class Visit>
  void ForEachSource(int vertex, int read, const Slot& slot, const Visit& visit) const {
    for (int set = 0; set < Size(needs_); ++set) {
      needs_[set].ForEachSource(vertex, read, slot,
                                [&](const Slot& source, int tap, SequenceSet users) {
                                  ForEachOf(set, users, [&](int n) { visit(n, source, tap); });
                                });
    }
  }

 private:
  [[nodiscard]] bool Holds(SequenceSet shapes, int n) const {
    return (shapes >> (shape_of_[n] % kSequencesPerSet) & 1U) != 0;
  }

  template <class Visit>
  void ForEachOf(int set, SequenceSet shapes, const Visit& visit) const {
    for (int n = 0; n < Size(shape_of_); ++n) {
      if (shape_of_[n] / kSequencesPerSet == set && Holds(shapes, n)) visit(n);
    }
  }

  // Per sequence.
  std::vector<int> ns_;
  std::vector<int> lengths_;
  std::vector<int> shape_of_;
  // Per kSequencesPerSet shapes.
  std::vector<Needs> needs_;
  mutable std::vector<std::unordered_map<SequenceSet, Validity>> validities_;  // A memo.
  bool differ_ = false;
};

}  // namespace jebena
