#include "nnet/plan/schedule-gradient.h"

#include <algorithm>

#include "nnet/components/linear-map.h"

namespace jebena {
namespace {

// The slots that fill the gaps of `slots` up to an even grid of times.
SlotSet FillerSlots(const SlotSet& slots) {
  const auto [first, last] = slots.TimeSpan();
  const int step = slots.TimeStep();
  std::vector<Slot> filler;
  for (int rank = 0; rank < slots.size(); ++rank) {
    if (rank > 0 && slots[rank].x == slots[rank - 1].x) continue;
    for (Slot slot{slots[rank].x, first}; slot.t <= last; slot.t += step) {
      if (!slots.Contains(slot)) filler.push_back(slot);
    }
  }
  return SlotSet(std::move(filler));
}

// Kaldi computes a Tdnn on an even grid of times, and its natural gradient sees the rows that
// fill the gaps. They hold the frames that real rows read, and zeros for the others.
void AddFiller(const Schedule& schedule, int v, step::Gradient& gradient) {
  const SlotSet& real = schedule.plan.layouts[v].set();
  const Layout filler(FillerSlots(real), schedule.plan.layouts[v].period());
  if (filler.size() == 0) return;
  const std::vector<int> offsets = schedule.flow[v].component->TimeOffsets();
  step::Gradient::Call call{.vertex = v, .slots = filler.size()};
  for (const Read& read : schedule.flow[v].reads) {
    std::vector<Slot> users;
    std::ranges::copy_if(filler.set(), back_inserter(users), [&](Slot slot) {
      return std::ranges::any_of(offsets, [&](int offset) {
        return real.Contains({slot.x, slot.t + read.time_offset - offset});
      });
    });
    const View source = Schedule::Columns(read, schedule.plan.values[read.source]);
    for (const Run& run : FindRuns(
             SourcePositions(read, SlotSet(users), filler, schedule.plan.layouts[read.source]))) {
      call.in.push_back({source.Slots(run.source, run.count), run.reader, read.reader_col});
    }
  }
  gradient.calls.push_back(std::move(call));
}

}  // namespace

GradientScheduler::GradientScheduler(Schedule& schedule) : schedule_(schedule) {
  for (int v = 0; v < schedule.flow.size(); ++v) {
    if (schedule.flow[v].IsTrained() && !schedule.plan.values[v].empty()) {
      ++pending_[schedule.flow[v].component].vertices_left;
    }
  }
}

void GradientScheduler::Add(int v, const std::vector<Tile>& input) {
  const Vertex& vertex = schedule_.flow[v];
  const LinearMap* map = AsLinearMap(vertex.component);
  const bool on_grid = map != nullptr && map->PreconditionsOnTimeGrid();
  const Traits traits = vertex.component->GetTraits();
  View deriv = schedule_.plan.derivs[v];
  if (vertex.relative_rate != 1) {
    const View scaled = schedule_.NewMatrix(deriv.slots, deriv.cols);
    schedule_.Emit(step::Copy{scaled, deriv, vertex.relative_rate, WriteMode::kOverwrite});
    deriv = scaled;
  }

  auto& [gradient, vertices_left] = pending_.at(vertex.component);
  // Off the grid, natural gradient does not see the rows whose derivative is truncated.
  const auto is_seen = [&](const Slot& slot) {
    return on_grid || vertex.sequence_stride > 0 || schedule_.options.deriv_times.Contains(slot.t);
  };
  for (const SlotRange& seen : schedule_.RangesWhere(v, {0, deriv.slots}, is_seen)) {
    gradient.calls.push_back(
        {v, seen.first, seen.count, Clipped(input, seen),
         traits.gradient_reads_output ? schedule_.plan.values[v].Slots(seen) : View(),
         deriv.Slots(seen)});
  }
  if (on_grid && !schedule_.options.has_padded_rows) AddFiller(schedule_, v, gradient);
  const bool is_complete = --vertices_left == 0 || on_grid || traits.gradient_per_node;
  if (is_complete && !gradient.calls.empty()) schedule_.Emit(std::exchange(gradient, {}));
}

}  // namespace jebena
