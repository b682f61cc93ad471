#include <map>

#include "nnet/plan/accumulator.h"

namespace jebena {
namespace {

constexpr Step::Direction kForward = Step::Direction::kForward;

class ForwardScheduler {
 public:
  explicit ForwardScheduler(Schedule& schedule)
      : schedule_(schedule),
        flow_(schedule.flow),
        plan_(schedule.plan),
        sums_(flow_.size()),
        inputs_(flow_.size()) {}

  std::vector<std::vector<Tile>> ScheduleAll() && {
    step::Caller load;
    step::Caller collect;
    for (int v = 0; v < flow_.size(); ++v) {
      if (plan_.layouts[v].size() == 0) continue;
      plan_.values[v] = schedule_.NewMatrix(plan_.layouts[v].size(), flow_[v].dim);
      if (flow_[v].kind == Vertex::Kind::kInput) load.views.push_back(plan_.values[v]);
      if (!flow_.IsOutput(v)) continue;
      if (schedule_.options.with_gradient) {
        plan_.derivs[v] = schedule_.NewMatrix(plan_.layouts[v].size(), flow_[v].dim);
      }
      collect.views.insert(collect.views.end(), {plan_.values[v], plan_.derivs[v]});
    }
    for (int v = 0; v < flow_.size(); ++v) {
      if (!plan_.values[v].empty()) PlaceInput(v);
    }

    schedule_.Emit(std::move(load));
    for (const RoutedPiece& piece : schedule_.pieces()) SchedulePiece(piece);
    schedule_.Emit(std::move(collect));
    return std::move(inputs_);
  }

 private:
  [[nodiscard]] View SourceOf(const Read& read) const {
    return Schedule::Columns(read, plan_.values[read.source]);
  }

  // Gives each read its place: a term of a sum, views of its source, or a copy.
  void PlaceInput(int v) {
    for (int r = 0; r < Size(flow_[v].reads); ++r) {
      const Read& read = flow_[v].reads[r];
      if (flow_[v].kind == Vertex::Kind::kSum) {
        sums_[v].try_emplace(read.reader_col, schedule_,
                             plan_.values[v].Cols(read.reader_col, read.cols));
      } else if (const auto& runs = schedule_.RunsInPlace(v, r)) {
        for (const Run& run : *runs) {
          inputs_[v].push_back(
              {SourceOf(read).Slots(run.source, run.count), run.reader, read.reader_col});
        }
      } else if (!read.window) {
        const View copy = schedule_.NewMatrix(plan_.values[v].slots, read.cols);
        sums_[v].try_emplace(read.reader_col, schedule_, copy);
        inputs_[v].push_back({copy, 0, read.reader_col});
      }
    }
  }

  void SchedulePiece(const RoutedPiece& piece) {
    const Vertex& vertex = flow_[piece.vertex];
    const View value = plan_.values[piece.vertex].Slots(piece.slots);
    schedule_.Begin(piece.vertex, kForward);
    Collect(piece);
    if (vertex.kind == Vertex::Kind::kConstant) schedule_.Emit(step::Fill{value, vertex.value});
    if (vertex.kind == Vertex::Kind::kComponent) {
      const bool adds = piece.part == Piece::Part::kRecurrent;
      schedule_.Emit(step::Forward{schedule_.InputOf(piece, inputs_[piece.vertex]), value,
                                   adds ? WriteMode::kAccumulate : WriteMode::kOverwrite,
                                   schedule_.WindowOf(piece)});
    }
    if (schedule_.options.has_padded_rows && piece.part != Piece::Part::kInvariant) {
      schedule_.Emit(step::ZeroPaddedRows{value});
    }
  }

  // Moves the rows of the reads that are not views.
  void Collect(const RoutedPiece& piece) {
    const Vertex& vertex = flow_[piece.vertex];
    std::map<int, Accumulator>& sums = sums_[piece.vertex];
    for (const Route& route : piece.routes) {
      const Read& read = vertex.reads[route.read];
      const auto place = sums.find(read.reader_col);
      if (place == sums.end()) continue;
      Accumulator& sum = place->second;
      sum.Receive(sum.whole(), SourceOf(read), route, read.scale, kForward);
      if (vertex.kind == Vertex::Kind::kSum) continue;
      const View copy = sum.whole().Slots(piece.slots);
      sum.ZeroUnwritten(copy);
      if (schedule_.options.has_padded_rows) schedule_.Emit(step::ZeroPaddedRows{copy});
    }
    if (piece.part == Piece::Part::kInvariant) return;
    for (auto& [first_col, sum] : sums) sum.ZeroUnwritten(sum.whole().Slots(piece.slots));
  }

  Schedule& schedule_;
  const Dataflow& flow_;
  Plan& plan_;
  // Per vertex.
  std::vector<std::map<int, Accumulator>> sums_;  // By their first column.
  std::vector<std::vector<Tile>> inputs_;
};

}  // namespace

std::vector<std::vector<Tile>> ScheduleForward(Schedule& schedule) {
  return ForwardScheduler(schedule).ScheduleAll();
}

}  // namespace jebena
