// Turns the dataflow into steps. This is what the forward and the backward half share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "nnet/plan/pieces.h"

namespace jebena {

// How the rows of one read travel to one piece: as a few runs, which are views, or by a gather.
struct Route {
  int read;
  std::vector<Run> runs;
  std::optional<int> gather;
};

struct RoutedPiece : Piece {
  // In the order of a sum's terms. A source that nobody else reads comes first, so that the sum can
  // reuse its memory.
  std::vector<Route> routes;
};

class Schedule {
 public:
  Schedule(const Dataflow& flow_in, const Rows& rows, const PlanOptions& options_in, Plan& plan_in);

  [[nodiscard]] const std::vector<RoutedPiece>& pieces() const { return pieces_; }

  // Steps from now on belong to this vertex and direction.
  void Begin(int vertex, Step::Direction direction);
  void Emit(Step::Action action);

  View NewMatrix(int slots, int cols);

  // The runs of the whole vertex, if its component can work on the source's own memory.
  [[nodiscard]] const std::optional<std::vector<Run>>& RunsInPlace(int vertex, int read) const {
    return reads_[vertex][read].runs_in_place;
  }

  // The gather that is the piece's window, if it has one.
  [[nodiscard]] std::optional<int> WindowOf(const RoutedPiece& piece) const;

  // A piece's part of its vertex's `input`, counted from the piece's first slot.
  [[nodiscard]] std::vector<Tile> InputOf(const RoutedPiece& piece,
                                          const std::vector<Tile>& input) const;

  [[nodiscard]] std::vector<SlotRange> RangesWhere(
      int vertex, const SlotRange& among, const std::function<bool(const Slot&)>& holds) const;

  // The columns that `read` takes from `source`, which is its source's value or derivative.
  static View Columns(const Read& read, const View& source) {
    return source.Cols(read.source_col, read.cols);
  }

  const Dataflow& flow;
  const PlanOptions& options;
  Plan& plan;

 private:
  struct WholeRead {
    std::vector<int> source_positions;
    std::optional<std::vector<Run>> runs_in_place;
  };

  [[nodiscard]] WholeRead Trace(int vertex, int read, const SlotSet& users) const;
  [[nodiscard]] bool MustSelectRows(const Read& read) const;
  std::vector<Route> RoutesOf(const Piece& piece);
  Route RouteOf(const Piece& piece, int read);

  std::vector<int> reader_counts_;
  std::vector<std::vector<WholeRead>> reads_;
  std::vector<RoutedPiece> pieces_;
  int vertex_ = 0;
  Step::Direction direction_ = Step::Direction::kForward;
};

// Returns the input of each component vertex that has no window.
std::vector<std::vector<Tile>> ScheduleForward(Schedule& schedule);
void ScheduleBackward(Schedule& schedule, const std::vector<std::vector<Tile>>& inputs);

}  // namespace jebena
