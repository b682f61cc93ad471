#include <algorithm>
#include <map>
#include <optional>

#include "nnet/plan/accumulator.h"
#include "nnet/plan/schedule-gradient.h"

namespace jebena {
namespace {

constexpr Step::Direction kBackward = Step::Direction::kBackward;

class BackwardScheduler {
 public:
  BackwardScheduler(Schedule& schedule, const std::vector<std::vector<Tile>>& inputs)
      : schedule_(schedule),
        flow_(schedule.flow),
        plan_(schedule.plan),
        inputs_(inputs),
        derivs_(flow_.size()),
        slots_left_(flow_.size()),
        gradients_(schedule) {
    for (const Group& group : flow_.groups()) {
      // Each round reaches at least one more vertex of a loop.
      for (int round = group.begin; round < group.end; ++round) {
        for (int v = group.begin; v < group.end; ++v) PlaceDerivative(v);
      }
    }
  }

  void ScheduleAll() {
    std::for_each(schedule_.pieces().rbegin(), schedule_.pieces().rend(),
                  [this](const RoutedPiece& piece) {
                    if (derivs_[piece.vertex]) SchedulePiece(piece);
                  });
  }

 private:
  // A derivative goes only where a trained component lies at or below.
  void PlaceDerivative(int v) {
    const bool passes_on = std::ranges::any_of(
        flow_[v].reads, [&](const Read& read) { return derivs_[read.source].has_value(); });
    if (derivs_[v] || plan_.values[v].empty() || !(flow_[v].IsTrained() || passes_on)) return;
    if (!flow_.IsOutput(v))
      plan_.derivs[v] = schedule_.NewMatrix(plan_.values[v].slots, flow_[v].dim);
    derivs_[v].emplace(schedule_, plan_.derivs[v]);
    if (flow_.IsOutput(v)) derivs_[v]->Claim(plan_.derivs[v]);  // The caller writes it.
    slots_left_[v] = plan_.values[v].slots;
  }

  void SchedulePiece(const RoutedPiece& piece) {
    const int v = piece.vertex;
    schedule_.Begin(v, kBackward);
    if (piece.part != Piece::Part::kInvariant) {
      const bool is_zero = CompleteDerivative(piece) == piece.slots.count;
      slots_left_[v] -= piece.slots.count;
      if (slots_left_[v] == 0 && flow_[v].IsTrained()) gradients_.Add(v, inputs_[v]);
      if (is_zero && flow_.GroupOf(v).is_loop) return;
    }
    if (flow_[v].kind == Vertex::Kind::kComponent) return ScheduleComponent(piece);
    // Backward, the source that can reuse the memory comes last.
    std::for_each(piece.routes.rbegin(), piece.routes.rend(), [&](const Route& route) {
      const Read& read = flow_[v].reads[route.read];
      SendBack(read, route, plan_.derivs[v].Cols(read.reader_col, read.cols));
    });
  }

  // Returns the number of slots that lie outside the derivative times.
  int CompleteDerivative(const Piece& piece) {
    const View whole = plan_.derivs[piece.vertex];
    derivs_[piece.vertex]->ZeroUnwritten(whole.Slots(piece.slots));
    if (schedule_.options.has_padded_rows)
      schedule_.Emit(step::ZeroPaddedRows{whole.Slots(piece.slots)});
    int truncated = 0;
    for (const SlotRange& range :
         schedule_.RangesWhere(piece.vertex, piece.slots,
                               [this](const Slot& slot) { return !HasDerivative(slot.t); })) {
      schedule_.Emit(step::Fill{whole.Slots(range)});
      truncated += range.count;
    }
    return truncated;
  }

  [[nodiscard]] bool HasDerivative(int t) const {
    return schedule_.options.deriv_times.Contains(t);
  }

  // Adds `deriv`, which has the reader's rows, to the derivative of the read's source.
  void SendBack(const Read& read, const Route& route, const View& deriv) {
    if (std::optional<Accumulator>& source = derivs_[read.source]) {
      source->Receive(Schedule::Columns(read, source->whole()), deriv, route, read.scale,
                      kBackward);
    }
  }

  void ScheduleComponent(const RoutedPiece& piece) {
    const Vertex& vertex = flow_[piece.vertex];
    const Traits traits = vertex.component->GetTraits();
    step::Backward backward{.out_deriv = plan_.derivs[piece.vertex].Slots(piece.slots),
                            .window = schedule_.WindowOf(piece)};
    if (traits.backward_reads_input) backward.in = schedule_.InputOf(piece, inputs_[piece.vertex]);
    if (traits.backward_reads_output) backward.out = plan_.values[piece.vertex].Slots(piece.slots);

    std::vector<Route> staged;
    for (const Route& route : piece.routes) {
      const Read& read = vertex.reads[route.read];
      if (!derivs_[read.source]) continue;
      // A window's derivative has its source's rows, and so goes back as one run.
      const SlotRange rows =
          backward.window ? plan_.gathers[*backward.window].sources : piece.slots;
      const Route back =
          backward.window ? Route{route.read, {{rows.first, rows.first, rows.count}}} : route;
      if (AddDirectTiles(piece, back, backward.in_deriv)) continue;
      backward.in_deriv.push_back(
          {StagingOf(piece.vertex, route.read).Slots(rows), 0, read.reader_col});
      staged.push_back(back);
    }
    if (backward.in_deriv.empty()) return;
    schedule_.Emit(std::move(backward));
    for (const Route& route : staged) {
      const Read& read = vertex.reads[route.read];
      const View deriv = StagingOf(piece.vertex, route.read);
      for (const SlotRange& truncated : TruncatedTaps(piece, read))
        schedule_.Emit(step::Fill{deriv.Slots(truncated)});
      // Batch-norm gives padded rows a derivative, and their source rows may be valid for others.
      if (schedule_.options.has_padded_rows && !read.window) {
        schedule_.Emit(step::ZeroPaddedRows{deriv.Slots(piece.slots)});
      }
      SendBack(read, route, deriv);
    }
  }

  // Appends tiles that let the component write straight into its source's derivative, if it can.
  bool AddDirectTiles(const Piece& piece, const Route& route, std::vector<Tile>& tiles) {
    const Vertex& vertex = flow_[piece.vertex];
    const Read& read = vertex.reads[route.read];
    const bool is_view = read.window || schedule_.RunsInPlace(piece.vertex, route.read);
    if (!is_view || !TruncatedTaps(piece, read).empty()) return false;
    Accumulator& source = *derivs_[read.source];
    for (const Run& run : route.runs) {
      const View part = Schedule::Columns(read, source.whole()).Slots(run.source, run.count);
      // Only tiles can be added to; any other input is one run.
      if (!vertex.TakesTiles() && !source.CanOverwrite(part)) return false;
      const int first = vertex.TakesTiles() ? run.reader - piece.slots.first : 0;
      tiles.push_back({part, first, read.reader_col, source.Claim(part)});
    }
    return true;
  }

  // Where a read's derivative waits if it cannot go straight to the source.
  View StagingOf(int v, int r) {
    const Read& read = flow_[v].reads[r];
    View& staging = staging_[{v, r}];
    if (staging.empty())
      staging = schedule_.NewMatrix(plan_.values[read.window ? read.source : v].slots, read.cols);
    return staging;
  }

  // The slots whose time offset leads out of the derivative times, and whose descriptor leads back
  // in. No vertex lies out there to be zeroed, so the read itself must be.
  [[nodiscard]] std::vector<SlotRange> TruncatedTaps(const Piece& piece, const Read& read) const {
    if (read.time_offset == 0) return {};
    return schedule_.RangesWhere(piece.vertex, piece.slots, [&](const Slot& slot) {
      return !HasDerivative(slot.t + read.time_offset) && HasDerivative(slot.t) &&
             HasDerivative(read.map(slot).value_or(slot).t);
    });
  }

  Schedule& schedule_;
  const Dataflow& flow_;
  Plan& plan_;
  const std::vector<std::vector<Tile>>& inputs_;
  // Per vertex.
  std::vector<std::optional<Accumulator>> derivs_;
  std::vector<int> slots_left_;                  // Whose derivative is not complete yet.
  std::map<std::pair<int, int>, View> staging_;  // By vertex and read.
  GradientScheduler gradients_;
};

}  // namespace

void ScheduleBackward(Schedule& schedule, const std::vector<std::vector<Tile>>& inputs) {
  BackwardScheduler(schedule, inputs).ScheduleAll();
}

}  // namespace jebena
