#include <map>

#include "nnet/plan/schedule.h"

namespace jebena {
namespace {

constexpr Step::Direction kForward = Step::Direction::kForward;

void ScheduleSum(Schedule& schedule, int v) {
  std::map<int, Accumulator> terms;  // Of the Append, by their first column.
  for (const int r : schedule.OrderOfReads(v)) {
    const Read& read = schedule.flow[v].reads[r];
    const View columns = schedule.plan.values[v].Cols(read.reader_col, read.cols);
    terms.try_emplace(read.reader_col, schedule, columns)
        .first->second.Receive(columns, Schedule::Columns(read, schedule.plan.values[read.source]),
                               schedule.RouteOf(v, r), read.scale, kForward);
  }
  for (auto& [first_col, term] : terms) term.ZeroTheRest();
}

std::vector<Tile> ScheduleInput(Schedule& schedule, int v) {
  std::vector<Tile> tiles;
  for (int r = 0; r < Size(schedule.flow[v].reads); ++r) {
    const Read& read = schedule.flow[v].reads[r];
    const Route& route = schedule.RouteOf(v, r);
    const View source = Schedule::Columns(read, schedule.plan.values[read.source]);
    if (schedule.ReadsInPlace(v, r)) {
      for (const Run& run : route.runs) {
        tiles.push_back({source.Slots(run.source, run.count), run.reader, read.reader_col});
      }
    } else {
      const View copy = schedule.NewMatrix(schedule.plan.layouts[v].size(), read.cols);
      Accumulator(schedule, copy).Receive(copy, source, route, 1, kForward);
      tiles.push_back({copy, 0, read.reader_col});
    }
  }
  return tiles;
}

}  // namespace

std::vector<std::vector<Tile>> ScheduleForward(Schedule& schedule) {
  const Dataflow& flow = schedule.flow;
  Plan& plan = schedule.plan;
  step::Caller load;
  step::Caller collect;
  for (int v = 0; v < flow.size(); ++v) {
    if (plan.layouts[v].size() == 0) continue;
    plan.values[v] = schedule.NewMatrix(plan.layouts[v].size(), flow[v].dim);
    if (flow[v].kind == Vertex::Kind::kInput) load.views.push_back(plan.values[v]);
    if (!flow.IsOutput(v)) continue;
    if (schedule.options.with_gradient) {
      plan.derivs[v] = schedule.NewMatrix(plan.layouts[v].size(), flow[v].dim);
    }
    collect.views.insert(collect.views.end(), {plan.values[v], plan.derivs[v]});
  }

  schedule.Emit(std::move(load));
  std::vector<std::vector<Tile>> inputs(flow.size());
  for (int v = 0; v < flow.size(); ++v) {
    const View value = plan.values[v];
    if (value.empty()) continue;
    schedule.Begin(v, kForward);
    if (flow[v].kind == Vertex::Kind::kConstant) {
      schedule.Emit(step::Fill{value, flow[v].value});
    } else if (flow[v].kind == Vertex::Kind::kSum) {
      ScheduleSum(schedule, v);
    } else if (flow[v].kind == Vertex::Kind::kComponent) {
      inputs[v] = ScheduleInput(schedule, v);
      schedule.Emit(step::Forward{inputs[v], value});
    }
    if (schedule.options.has_dead_rows) schedule.Emit(step::ZeroDeadRows{value});
  }
  schedule.Emit(std::move(collect));
  return inputs;
}

}  // namespace jebena
