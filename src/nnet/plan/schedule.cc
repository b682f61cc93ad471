#include "nnet/plan/schedule.h"

#include <algorithm>
#include <numeric>

namespace jebena {

const LinearMap* LinearMapOf(const Vertex& vertex) {
  return dynamic_cast<const LinearMap*>(vertex.component);
}

Schedule::Schedule(const Dataflow& flow_in, const Rows& rows, const PlanOptions& options_in,
                   Plan& plan_in)
    : flow(flow_in),
      options(options_in),
      plan(plan_in),
      reader_counts_(flow.size()),
      routes_(flow.size()) {
  plan.values.resize(flow.size());
  plan.derivs.resize(flow.size());
  for (int v = 0; v < flow.size(); ++v) {
    for (int r = 0; r < Size(flow[v].reads); ++r) {
      if (!rows[v].Users(flow[v], r).empty()) ++reader_counts_[flow[v].reads[r].source];
    }
  }
  for (int v = 0; v < flow.size(); ++v) {
    for (int r = 0; r < Size(flow[v].reads); ++r) {
      routes_[v].push_back(ChooseRoute(v, r, rows[v].Users(flow[v], r)));
    }
  }
}

Route Schedule::ChooseRoute(int vertex, int read_number, const SlotSet& users) {
  constexpr size_t kMostRuns = 8;
  if (users.empty()) return {};
  const Read& read = flow[vertex].reads[read_number];
  std::vector<int> positions =
      SourcePositions(read, users, plan.layouts[vertex], plan.layouts[read.source]);

  // A view also shows rows that are live for other readers. A sum or a linear map can work on them
  // and have its own dead rows zeroed afterwards; other components might count them in.
  const bool same_live_rows = reader_counts_[read.source] == 1 && read.map.IsShift();
  const bool tolerates_them = flow[vertex].component == nullptr || LinearMapOf(flow[vertex]);
  const bool must_select =
      options.has_dead_rows && (read.is_conditional || !(same_live_rows || tolerates_them));

  std::vector<Run> runs = FindRuns(positions);
  if (runs.size() <= kMostRuns && !must_select) return {std::move(runs)};
  plan.gathers.push_back({vertex, read_number, std::move(positions)});
  return {.gather = Size(plan.gathers) - 1};
}

bool Schedule::ReadsInPlace(int vertex, int read) const {
  const Route& route = RouteOf(vertex, read);
  return !route.gather && (route.runs.size() == 1 || LinearMapOf(flow[vertex]) != nullptr);
}

std::vector<int> Schedule::OrderOfReads(int vertex) const {
  const std::vector<Read>& reads = flow[vertex].reads;
  std::vector<int> order(reads.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](int read) { return reader_counts_[reads[read].source] == 1; });
  return order;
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

bool Accumulator::CanOverwrite(const View& part) const {
  const auto first = written_.begin() + part.first_slot;
  return part.cols == whole_.cols &&
         std::find(first, first + part.slots, true) == first + part.slots;
}

WriteMode Accumulator::Claim(const View& part) {
  if (!CanOverwrite(part)) {
    ZeroUnwritten(part);
    return WriteMode::kAccumulate;
  }
  std::fill_n(written_.begin() + part.first_slot, part.slots, true);
  return WriteMode::kOverwrite;
}

void Accumulator::ZeroUnwritten(const View& part) {
  const auto end = written_.begin() + part.first_slot + part.slots;
  for (auto gap = end - part.slots; (gap = std::find(gap, end, false)) != end;) {
    const auto gap_end = std::find(gap, end, true);
    schedule_.Emit(step::Fill{
        whole_.Slots(static_cast<int>(gap - written_.begin()), static_cast<int>(gap_end - gap))});
    std::fill(gap, gap_end, true);
  }
}

void Accumulator::Receive(const View& to, const View& from, const Route& route, float scale,
                          Step::Direction direction) {
  if (route.gather) schedule_.Emit(step::GatherRows{to, from, *route.gather, Claim(to)});
  const bool forward = direction == Step::Direction::kForward;
  for (const Run& run : route.runs) {
    const View out = to.Slots(forward ? run.reader : run.source, run.count);
    const View in = from.Slots(forward ? run.source : run.reader, run.count);
    schedule_.Emit(step::Copy{out, in, scale, Claim(out)});
  }
}

}  // namespace jebena
