// The order of a vertex's rows. It is time-major, row = position * sequences + n, so a shift in
// time is a shift of a view. Where a reader takes every k-th frame, the slots are ordered by
// (x, t mod k, t), so that those frames are one view too.
#pragma once

#include <span>
#include <vector>

#include "nnet/plan/rows.h"

namespace jebena {

class Layout {
 public:
  static constexpr int kAbsent = SlotSet::kAbsent;

  Layout() = default;
  Layout(SlotSet slots, int period);

  [[nodiscard]] int size() const { return set_.size(); }
  [[nodiscard]] int period() const { return period_; }
  [[nodiscard]] const SlotSet& set() const { return set_; }
  [[nodiscard]] std::span<const Slot> slots() const { return ordered_; }

  [[nodiscard]] int PositionOf(const Slot& slot) const { return PositionOfRank(set_.Find(slot)); }
  [[nodiscard]] int PositionOfRank(int rank) const {
    return rank == kAbsent ? kAbsent : position_of_rank_[rank];
  }

 private:
  SlotSet set_;
  int period_ = 1;
  std::vector<Slot> ordered_;
  std::vector<int> position_of_rank_;
};

// A read of more runs than this is a gather.
inline constexpr int kMostRuns = 8;

// Consecutive positions of a reader that read consecutive positions of their source.
struct Run {
  int reader;
  int source;
  int count;
};

// For each position of `reader`, the position that `read` takes from `source`; kAbsent for slots
// that are not among its `users`.
std::vector<int> SourcePositions(const Read& read, const SlotSet& users, const Layout& reader,
                                 const Layout& source);

std::vector<Run> FindRuns(std::span<const int> source_positions);

// Per vertex, the layout that breaks its readers' reads into the fewest runs.
std::vector<Layout> ChooseLayouts(const Dataflow& flow, const Rows& rows);

}  // namespace jebena
