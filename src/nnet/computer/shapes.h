#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "nnet/plan/rows.h"

namespace jebena {

// The rows that each sequence of a request needs. Sequences of one shape are worked out once.
class Shapes {
 public:
  Shapes(const Dataflow& flow, std::vector<SequenceRequest> sequences) {
    std::vector<SequenceRequest> distinct;
    for (SequenceRequest& sequence : sequences) {
      const auto known = std::find(distinct.begin(), distinct.end(), sequence);
      shape_of_.push_back(static_cast<int>(known - distinct.begin()));
      if (known == distinct.end()) distinct.push_back(std::move(sequence));
    }
    differ_ = distinct.size() > 1;
    for (int first = 0; first < Size(distinct); first += kSequencesPerSet) {
      needs_.emplace_back(flow, std::span(distinct).subspan(
                                    first, std::min(kSequencesPerSet, Size(distinct) - first)));
    }
  }

  [[nodiscard]] bool differ() const { return differ_; }

  [[nodiscard]] Rows Union() const {
    Rows all = needs_.front().Union();
    for (const Needs& more : std::span(needs_).subspan(1)) Merge(all, more.Union());
    return all;
  }

  [[nodiscard]] bool IsValid(int vertex, const Slot& slot, int n) const {
    return Holds(needs_[shape_of_[n] / kSequencesPerSet].Of(vertex, slot), n);
  }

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

  std::vector<int> shape_of_;  // Per sequence.
  std::vector<Needs> needs_;   // Per kSequencesPerSet shapes.
  bool differ_ = false;
};

}  // namespace jebena
