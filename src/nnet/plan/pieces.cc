#include "nnet/plan/pieces.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "nnet/network/cycles.h"

namespace jebena {
namespace {

bool HasInvariantPart(const Vertex& vertex, const Group& loop) {
  return (vertex.kind == Vertex::Kind::kSum || vertex.TakesTiles()) &&
         std::ranges::any_of(vertex.reads,
                             [&](const Read& read) { return !loop.Contains(read.source); });
}

// One slot of a loop. Its depth is the longest chain of the loop's slots that leads to it.
struct Cell {
  int depth;
  int vertex;
  int position;
};

std::vector<Cell> CellsByDepth(const Dataflow& flow, const Rows& rows,
                               const std::vector<Layout>& layouts, const Group& loop) {
  std::vector<Cell> cells;
  std::vector<int> first_cells;
  std::vector<Interval> times;
  for (int v = loop.begin; v < loop.end; ++v) {
    first_cells.push_back(Size(cells));
    times.push_back(layouts[v].set().TimeSpan());
    for (int position = 0; position < layouts[v].size(); ++position)
      cells.push_back({0, v, position});
  }

  Edges sources(cells.size());
  for (int c = 0; c < Size(cells); ++c) {
    const Vertex& vertex = flow[cells[c].vertex];
    const Slot& slot = layouts[cells[c].vertex].slots()[cells[c].position];
    for (int r = 0; r < Size(vertex.reads); ++r) {
      const int source = vertex.reads[r].source;
      if (!loop.Contains(source) || !rows[cells[c].vertex].Users(vertex, r).Contains(slot))
        continue;
      vertex.reads[r].ForEachSlot(slot, times[source - loop.begin], [&](const Slot& from, int) {
        const int position = layouts[source].PositionOf(from);
        if (position != Layout::kAbsent)
          sources[c].push_back(first_cells[source - loop.begin] + position);
      });
    }
  }

  for (const std::vector<int>& members : StrongComponents(sources)) {
    Cell& cell = cells[members.front()];
    for (const int source : sources[members.front()]) {
      if (members.size() > 1 || source == members.front()) {
        throw Error("the delays round a cycle cancel: {} at t = {} depends on itself",
                    Quote(flow[cell.vertex].name), layouts[cell.vertex].slots()[cell.position].t);
      }
      cell.depth = std::max(cell.depth, cells[source].depth + 1);
    }
  }
  std::ranges::stable_sort(cells, {}, &Cell::depth);
  return cells;
}

void AppendLoop(const Dataflow& flow, const Rows& rows, const std::vector<Layout>& layouts,
                const Group& loop, std::vector<Piece>& pieces) {
  for (int v = loop.begin; v < loop.end; ++v) {
    if (layouts[v].size() == 0 || !HasInvariantPart(flow[v], loop)) continue;
    pieces.push_back({v, {0, layouts[v].size()}, Piece::Part::kInvariant});
  }
  Cell next{-1, 0, 0};  // The one that would lengthen the last piece.
  for (const Cell& cell : CellsByDepth(flow, rows, layouts, loop)) {
    if (std::tie(cell.depth, cell.vertex, cell.position) !=
        std::tie(next.depth, next.vertex, next.position)) {
      const bool is_split = HasInvariantPart(flow[cell.vertex], loop);
      pieces.push_back({cell.vertex,
                        {cell.position, 0},
                        is_split ? Piece::Part::kRecurrent : Piece::Part::kWhole});
    }
    ++pieces.back().slots.count;
    next = {cell.depth, cell.vertex, cell.position + 1};
  }
}

}  // namespace

std::vector<Piece> OrderOfPieces(const Dataflow& flow, const Rows& rows,
                                 const std::vector<Layout>& layouts) {
  std::vector<Piece> pieces;
  for (const Group& group : flow.groups()) {
    if (group.is_loop) {
      AppendLoop(flow, rows, layouts, group, pieces);
    } else if (layouts[group.begin].size() > 0) {
      pieces.push_back({group.begin, {0, layouts[group.begin].size()}});
    }
  }
  return pieces;
}

}  // namespace jebena
