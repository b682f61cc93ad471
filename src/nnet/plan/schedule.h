// Turns the dataflow into steps. This is what the forward and the backward half share.
#pragma once

#include <optional>
#include <vector>

#include "nnet/components/linear-map.h"
#include "nnet/plan/plan.h"

namespace jebena {

// How the rows of one read travel: as a few runs, which are views, or else by a gather.
struct Route {
  std::vector<Run> runs;
  std::optional<int> gather;
};

class Schedule {
 public:
  Schedule(const Dataflow& flow_in, const Rows& rows, const PlanOptions& options_in, Plan& plan_in);

  // Steps from now on belong to this vertex and direction.
  void Begin(int vertex, Step::Direction direction);
  void Emit(Step::Action action);

  View NewMatrix(int slots, int cols);

  [[nodiscard]] const Route& RouteOf(int vertex, int read) const { return routes_[vertex][read]; }

  // Whether the component can work on its source's own memory.
  [[nodiscard]] bool ReadsInPlace(int vertex, int read) const;

  // The order in which a sum takes its reads. A source that nobody else reads comes first, so that
  // the sum can take over its memory.
  [[nodiscard]] std::vector<int> OrderOfReads(int vertex) const;

  // The columns that `read` takes from `source`, which is its source's value or derivative.
  static View Columns(const Read& read, const View& source) {
    return source.Cols(read.source_col, read.cols);
  }

  const Dataflow& flow;
  const PlanOptions& options;
  Plan& plan;

 private:
  Route ChooseRoute(int vertex, int read, const SlotSet& users);

  std::vector<int> reader_counts_;
  std::vector<std::vector<Route>> routes_;
  int vertex_ = 0;
  Step::Direction direction_ = Step::Direction::kForward;
};

// A sum in the making. It remembers which slots have been written, so that the first contribution
// overwrites and only what no contribution covers is zeroed.
class Accumulator {
 public:
  Accumulator(Schedule& schedule, const View& whole)
      : schedule_(schedule), whole_(whole), written_(whole.slots) {}

  [[nodiscard]] const View& whole() const { return whole_; }
  [[nodiscard]] bool CanOverwrite(const View& part) const;

  // How to contribute to `part`. Zeroes what an accumulation would otherwise read unwritten.
  WriteMode Claim(const View& part);

  // Adds what `route` carries from `from`, which is the source going forward and the reader going
  // backward. `to` lies in this sum.
  void Receive(const View& to, const View& from, const Route& route, float scale,
               Step::Direction direction);

  void ZeroTheRest() { ZeroUnwritten(whole_); }

 private:
  void ZeroUnwritten(const View& part);

  Schedule& schedule_;
  View whole_;
  std::vector<bool> written_;
};

// Returns the input of each component vertex.
std::vector<std::vector<Tile>> ScheduleForward(Schedule& schedule);
void ScheduleBackward(Schedule& schedule, const std::vector<std::vector<Tile>>& inputs);

// Null unless the vertex is a linear map, which takes tiles.
const LinearMap* LinearMapOf(const Vertex& vertex);

}  // namespace jebena
