#include "nnet/plan/layout.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "nnet/plan/fixed-shifts.h"

namespace jebena {

Layout::Layout(SlotSet slots, int period)
    : set_(std::move(slots)), period_(period), position_of_rank_(set_.size()) {
  std::vector<int> ranks(set_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  if (period > 1) {
    std::vector<Slot> keys;
    keys.reserve(ranks.size());
    for (const Slot& slot : set_) keys.push_back({slot.x, FloorModulo(slot.t, period)});
    std::stable_sort(ranks.begin(), ranks.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  }
  ordered_.reserve(ranks.size());
  for (const int rank : ranks) {
    position_of_rank_[rank] = Size(ordered_);
    ordered_.push_back(set_[rank]);
  }
}

std::vector<int> SourcePositions(const Read& read, const SlotSet& users, const Layout& reader,
                                 const Layout& source) {
  const bool all_use_it = users.size() == reader.size();
  std::vector<int> positions(reader.size(), Layout::kAbsent);
  if (IsFixedShift(read)) {
    MatchRanks(read, reader.set(), source.set(), [&](int rank, int source_rank) {
      positions[reader.PositionOfRank(rank)] = source.PositionOfRank(source_rank);
    });
    return positions;
  }
  for (int position = 0; position < reader.size(); ++position) {
    const Slot& slot = reader.slots()[position];
    if (all_use_it || users.Contains(slot))
      positions[position] = source.PositionOf(read.map(slot).value());
  }
  return positions;
}

std::vector<Run> FindRuns(std::span<const int> source_positions) {
  std::vector<Run> runs;
  for (int first = 0, end = 1; first < Size(source_positions); first = end++) {
    const int source = source_positions[first];
    if (source == Layout::kAbsent) continue;
    while (end < Size(source_positions) && source_positions[end] == source + end - first) ++end;
    runs.push_back({first, source, end - first});
  }
  return runs;
}

std::vector<Layout> ChooseLayouts(const Dataflow& flow, const Rows& rows) {
  struct Use {
    int reader;
    int read;
  };
  std::vector<std::vector<Use>> uses(flow.size());
  std::vector<Layout> layouts(flow.size());
  const auto read_of = [&](Use use) -> const Read& { return flow[use.reader].reads[use.read]; };
  const auto count_runs = [&](int vertex, const Layout& layout) {
    size_t runs = 0;
    for (const Use& use : uses[vertex]) {
      const Vertex& reader = flow[use.reader];
      runs +=
          FindRuns(SourcePositions(reader.reads[use.read], rows[use.reader].Users(reader, use.read),
                                   layouts[use.reader], layout))
              .size();
    }
    return runs;
  };

  for (int v = flow.size() - 1; v >= 0; --v) {
    if (rows[v].slots.empty()) continue;
    std::set<int> periods = {1};
    const int own_step = rows[v].slots.TimeStep();
    // The frames of a loop's step should lie together, and pooling tells earlier frames by
    // position. A component of whole sequences takes each as a strided view, in the order of time.
    const auto pools = [&](const Use& use) { return read_of(use).PoolsSequence(); };
    const bool needs_order =
        flow[v].sequence_stride > 0 && !flow[v].component->GetTraits().ignores_order;
    if (flow.GroupOf(v).is_loop || needs_order || std::ranges::any_of(uses[v], pools))
      uses[v].clear();
    std::erase_if(uses[v], [&](const Use& use) { return read_of(use).window.has_value(); });
    for (const Use& use : uses[v]) {
      for (const int period : {layouts[use.reader].period(), rows[use.reader].slots.TimeStep()}) {
        // Each strided layer doubles the phases below it. Reordering its narrow output once costs
        // less than gathering each of its taps.
        if (flow[v].TakesTiles() && period / own_step > kMostRuns) continue;
        if (own_step % period != 0) periods.insert(period);  // The others leave the order as it is.
      }
    }
    size_t fewest = std::numeric_limits<size_t>::max();
    for (const int period : periods) {
      Layout candidate(rows[v].slots, period);
      const size_t runs = periods.size() == 1 ? 0 : count_runs(v, candidate);
      if (runs >= fewest) continue;
      fewest = runs;
      layouts[v] = std::move(candidate);
    }
    for (int r = 0; r < Size(flow[v].reads); ++r) uses[flow[v].reads[r].source].push_back({v, r});
  }
  return layouts;
}

}  // namespace jebena
