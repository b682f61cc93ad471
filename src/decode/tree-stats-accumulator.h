// Gathers the statistics of a tree from alignments and features.
#pragma once

#include <span>

#include "decode/phone-segments.h"
#include "hmm/tree-stats.h"

namespace jebena {

class TreeStatsAccumulator {
 public:
  // Both references must outlive it. An aligned frame has `subsampling` rows of features around it.
  TreeStatsAccumulator(const TransitionModel& model, int subsampling, TreeStats& stats);

  void Add(std::span<const int> alignment, const Matrix& features);

 private:
  [[nodiscard]] int PdfClassOf(int id) const;

  const TransitionModel& model_;
  PhoneSplitter splitter_;
  int subsampling_;
  int dim_ = 0;
  TreeStats& stats_;
};

}  // namespace jebena
