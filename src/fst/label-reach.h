// For look-ahead composition (Allauzen, Riley and Schalkwyk, Interspeech 2009): the output labels
// that a path from a state can put out first, as intervals.
#pragma once

#include <span>
#include <vector>

#include "fst/flat-wfst.h"

namespace jebena {

// Throws if it is too large to index a table with.
int LargestOutput(const FlatWfst& graph);

class LabelReach {
 public:
  struct Interval {
    int begin;
    int end;

    bool operator==(const Interval&) const = default;
  };

  explicit LabelReach(const FlatWfst& graph);

  // It is above all labels, and stands for reaching a final state without one.
  [[nodiscard]] int final_label() const { return final_label_; }

  // Sorted, with gaps between them.
  [[nodiscard]] std::span<const Interval> Of(int state) const {
    return std::span(intervals_).subspan(sets_[state].first, sets_[state].count);
  }

 private:
  struct Set {
    int first = 0;
    int count = 0;
  };

  // Whether the state's set has grown.
  bool Update(const FlatWfst& graph, int state, std::vector<Interval>& scratch);

  int final_label_ = 1;
  std::vector<Set> sets_;
  std::vector<Interval> intervals_;
};

// New numbers from 1 up, by old output label, that make the intervals few. Labels that the graph
// does not put out get an epsilon.
std::vector<int> LookaheadLabels(const FlatWfst& graph);

}  // namespace jebena
