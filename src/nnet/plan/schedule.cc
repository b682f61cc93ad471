#include "nnet/plan/schedule.h"

#include <algorithm>

namespace jebena {

Schedule::Schedule(const Dataflow& flow_in, const Rows& rows, const PlanOptions& options_in,
                   Plan& plan_in)
    : flow(flow_in),
      options(options_in),
      plan(plan_in),
      reader_counts_(flow.size()),
      reads_(flow.size()) {
  plan.values.resize(flow.size());
  plan.derivs.resize(flow.size());
  for (int v = 0; v < flow.size(); ++v) {
    for (int r = 0; r < Size(flow[v].reads); ++r) {
      if (!rows[v].Users(flow[v], r).empty()) ++reader_counts_[flow[v].reads[r].source];
    }
  }
  for (int v = 0; v < flow.size(); ++v) {
    for (int r = 0; r < Size(flow[v].reads); ++r)
      reads_[v].push_back(Trace(v, r, rows[v].Users(flow[v], r)));
  }
  for (const Piece& piece : OrderOfPieces(flow, rows, plan.layouts))
    pieces_.push_back({piece, RoutesOf(piece)});
}

Schedule::WholeRead Schedule::Trace(int vertex, int read_number, const SlotSet& users) const {
  const Read& read = flow[vertex].reads[read_number];
  if (read.window) return {};
  WholeRead whole{SourcePositions(read, users, plan.layouts[vertex], plan.layouts[read.source])};
  std::vector<Run> runs = FindRuns(whole.source_positions);
  // A view also shows rows that are valid for other readers. A component that takes tiles can work
  // on them and have its own padded rows zeroed afterwards; others might count them in.
  const bool same_valid_rows =
      !options.has_padded_rows || (reader_counts_[read.source] == 1 && read.map.IsShift());
  if (flow[vertex].TakesTiles() ? Size(runs) <= kMostRuns : runs.size() == 1 && same_valid_rows) {
    whole.runs_in_place = std::move(runs);
  }
  return whole;
}

// Any other read is right as a view: where a sequence does not use it, its source is padded, and
// zero.
bool Schedule::MustSelectRows(const Read& read) const {
  return options.has_padded_rows && read.depends_on_others;
}

std::vector<Route> Schedule::RoutesOf(const Piece& piece) {
  const std::vector<Read>& reads = flow[piece.vertex].reads;
  const Group& group = flow.GroupOf(piece.vertex);
  std::vector<Route> routes;
  for (int r = 0; r < Size(reads); ++r) {
    const Piece::Part part =
        group.Contains(reads[r].source) ? Piece::Part::kRecurrent : Piece::Part::kInvariant;
    if (piece.part == Piece::Part::kWhole || piece.part == part)
      routes.push_back(RouteOf(piece, r));
  }
  if (flow[piece.vertex].kind == Vertex::Kind::kSum) {
    std::stable_partition(routes.begin(), routes.end(), [&](const Route& route) {
      return reader_counts_[reads[route.read].source] == 1;
    });
  }
  return routes;
}

Route Schedule::RouteOf(const Piece& piece, int read_number) {
  const Read& read = flow[piece.vertex].reads[read_number];
  Interval sources = Interval::None();  // Of positions.
  if (read.window) {
    const Layout& source = plan.layouts[read.source];
    const Interval times = source.set().TimeSpan();
    for (const Slot& slot :
         plan.layouts[piece.vertex].slots().subspan(piece.slots.first, piece.slots.count)) {
      read.ForEachSlot(slot, times, [&](const Slot& from, int) {
        const int position = source.PositionOf(from);
        if (position != Layout::kAbsent) sources = sources.Spanning({position, position});
      });
    }
  } else {
    std::vector<Run> runs = FindRuns(std::span(reads_[piece.vertex][read_number].source_positions)
                                         .subspan(piece.slots.first, piece.slots.count));
    for (Run& run : runs) {
      run.reader += piece.slots.first;
      sources = sources.Spanning({run.source, run.source + run.count - 1});
    }
    if (runs.empty() || (Size(runs) <= kMostRuns && !MustSelectRows(read)))
      return {read_number, std::move(runs)};
  }
  plan.gathers.push_back(
      {piece.vertex, read_number, piece.slots, {sources.first, sources.last - sources.first + 1}});
  return {.read = read_number, .gather = Size(plan.gathers) - 1};
}

std::optional<int> Schedule::WindowOf(const RoutedPiece& piece) const {
  const std::vector<Read>& reads = flow[piece.vertex].reads;
  return !reads.empty() && reads.front().window ? piece.routes.front().gather : std::nullopt;
}

std::vector<Tile> Schedule::InputOf(const RoutedPiece& piece,
                                    const std::vector<Tile>& input) const {
  const std::vector<Read>& reads = flow[piece.vertex].reads;
  if (const std::optional<int> window = WindowOf(piece)) {
    return {{Columns(reads.front(), plan.values[reads.front().source])
                 .Slots(plan.gathers[*window].sources)}};
  }
  std::vector<Tile> tiles = Clipped(input, piece.slots);
  std::erase_if(tiles, [&](const Tile& tile) {
    return std::ranges::none_of(piece.routes, [&](const Route& route) {
      return reads[route.read].reader_col == tile.first_col;
    });
  });
  return tiles;
}

std::vector<SlotRange> Schedule::RangesWhere(int vertex, const SlotRange& among,
                                             const std::function<bool(const Slot&)>& holds) const {
  std::vector<SlotRange> ranges;
  for (int position = among.first; position < among.end(); ++position) {
    if (!holds(plan.layouts[vertex].slots()[position])) continue;
    if (ranges.empty() || ranges.back().end() < position) ranges.push_back({position, 0});
    ++ranges.back().count;
  }
  return ranges;
}

void Schedule::Begin(int vertex, Step::Direction direction) {
  vertex_ = vertex;
  direction_ = direction;
}

void Schedule::Emit(Step::Action action) {
  plan.steps.push_back({vertex_, direction_, std::move(action)});
}

View Schedule::NewMatrix(int slots, int cols) {
  plan.matrices.push_back({slots, cols});
  return {.matrix = Size(plan.matrices) - 1, .slots = slots, .cols = cols};
}

}  // namespace jebena
