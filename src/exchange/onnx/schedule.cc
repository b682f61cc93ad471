#include "exchange/onnx/schedule.h"

#include <algorithm>
#include <numeric>

#include "base/integers.h"
#include "exchange/onnx/bounds.h"
#include "nnet/network/cycles.h"

namespace jebena::exporting {
namespace {

constexpr int kMaxHistory = 1 << 16;

class Scheduler {
 public:
  Scheduler(const Nodes& nodes, const NodeTimes& supplied, NodeTimes wanted, int growth_step)
      : nodes_(nodes),
        supplied_(supplied),
        needs_(std::move(wanted)),
        growth_step_(growth_step),
        groups_(GroupsOf(nodes)),
        bounds_(nodes, groups_, supplied) {}

  std::vector<Stage> Run() {
    std::vector<Stage> stages;
    for (const std::vector<int>& group : Edges(groups_.rbegin(), groups_.rend())) {
      const auto needed =
          std::ranges::find_if(group, [&](int node) { return needs_.contains(node); });
      if (needed == group.end()) continue;
      stages.push_back(WithContext(nodes_.CannotExport(*needed), [&] {
        const std::vector<Edge> inner = EdgesAmong(group);
        return inner.empty() ? SingleStage(*needed) : LoopStage(group, inner);
      }));
      PropagateNeeds(stages.back());
    }
    std::ranges::reverse(stages);
    return stages;
  }

 private:
  static Edges GroupsOf(const Nodes& nodes) {
    Edges sources(nodes.size());
    for (int node = 0; node < nodes.size(); ++node) {
      for (const Edge& edge : nodes.EdgesOf(node)) sources[node].push_back(edge.source);
    }
    return StrongComponents(sources);
  }

  [[nodiscard]] std::vector<Edge> EdgesAmong(const std::vector<int>& group) const {
    std::vector<Edge> edges;
    for (const int member : group) {
      for (const Edge& edge : nodes_.EdgesOf(member)) {
        if (std::ranges::count(group, edge.source) > 0) edges.push_back(edge);
      }
    }
    return edges;
  }

  // A tensor is never empty. Where it can be known, `last` becomes one of the times.
  [[nodiscard]] TimeRange Normalized(TimeRange times) const {
    times.last = std::max(times.last, times.first);
    if (!times.grows || growth_step_ % times.step == 0) {
      times.last -= (times.last - times.first) % times.step;
    }
    return times;
  }

  [[nodiscard]] TimeRange NeededTimes(int node) const {
    const TimeRange& need = needs_.at(node);
    return need.IsPoint() ? need : Normalized(need.Intersection(bounds_.Of(node)));
  }

  [[nodiscard]] Stage SingleStage(int node) const {
    if (supplied_.contains(node)) return {{node}, supplied_.at(node)};
    if (const int stride = nodes_.SequenceStrideOf(node); stride > 0) {
      const TimeRange& need = needs_.at(node);
      Require(need.first % stride == 0 && (need.IsPoint() || need.step % stride == 0),
              "it is read at times that are no multiples of its time-stride");
      TimeRange times = supplied_.at(nodes_.Find("input"));
      times.first += FloorModulo(static_cast<int>(-times.first), stride);
      times.step = stride;
      return {{node}, Normalized(times.Intersection(bounds_.Of(node)))};
    }
    // An output keeps all its rows, whether or not they can be computed.
    Stage stage{{node},
                nodes_[node].kind == Node::Kind::kOutput ? needs_.at(node) : NeededTimes(node)};
    if (const std::optional<Window> window = nodes_.PoolingOf(node)) {
      TimeRange pooled = supplied_.at(nodes_.Find("input"));
      if (!window->is_whole_sequence) {
        pooled =
            stage.times.RoundedDown(window->period).WithEndsShifted(window->first, window->last);
        pooled.step = window->step;
      }
      stage.pooled_times = Normalized(pooled.Intersection(bounds_.Of(nodes_[node].input)));
    }
    return stage;
  }

  [[nodiscard]] Stage LoopStage(const std::vector<int>& group,
                                const std::vector<Edge>& edges) const {
    Require(std::ranges::all_of(edges, [](const Edge& edge) { return edge.shift.has_value(); }),
            "its recurrence passes through Round, Switch, ReplaceIndex or pooling");
    const auto [earliest, latest] = std::ranges::minmax_element(edges, {}, &Edge::shift);
    Require(earliest->shift >= 0 || latest->shift <= 0,
            "its recurrence reads both earlier and later frames");

    Stage stage{.members = TopologicalOrder(group), .runs_backward = latest->shift > 0};
    std::ranges::copy_if(group, std::back_inserter(stage.results),
                         [&](int node) { return needs_.contains(node); });
    TimeRange times = NeededTimes(stage.results.front());
    for (const int node : stage.results) times = times.Hull(NeededTimes(node));
    int64_t step = times.IsPoint() ? 0 : times.step;
    for (const Edge& edge : edges) step = std::gcd(step, *edge.shift);
    times.step = step;
    stage.times = Normalized(FromTheBeginning(times, stage, edges));
    for (const Edge& edge : edges) {
      if (*edge.shift == 0) continue;
      int64_t& steps = stage.history[edge.source];
      steps = std::max(steps, std::abs(*edge.shift) / step);
      Require(steps <= kMaxHistory, "its delay of {} is beyond the limit of {}", *edge.shift,
              kMaxHistory);
    }
    return stage;
  }

  // A recurrence begins as early as it can, however late its first result is needed.
  [[nodiscard]] TimeRange FromTheBeginning(TimeRange times, const Stage& loop,
                                           const std::vector<Edge>& edges) const {
    std::optional<TimeRange> bounds;
    int64_t margin = 0;  // For members that exist even before that, as a map of IfDefined does.
    for (const Edge& edge : edges) {
      const TimeRange& own = bounds_.Of(edge.source);
      if (loop.runs_backward ? own.HasEnd() : own.HasStart()) {
        bounds = bounds.value_or(own).Hull(own);
      } else {
        margin += std::abs(*edge.shift);
      }
    }
    Require(bounds.has_value(), "no input ever ends its recurrence");
    if (loop.runs_backward) {
      times.last = std::max(times.last, bounds->last) + margin;
      times.grows |= bounds->grows;
    } else {
      const int64_t earlier = std::max<int64_t>(times.first - bounds->first, 0) + margin;
      times.first -= earlier / times.step * times.step;
    }
    return times;
  }

  [[nodiscard]] std::vector<int> TopologicalOrder(const std::vector<int>& group) const {
    Edges sources(group.size());
    for (int member = 0; member < Size(group); ++member) {
      for (const Edge& edge : nodes_.EdgesOf(group[member])) {
        const auto source = std::ranges::find(group, edge.source);
        if (source == group.end() || edge.shift != 0) continue;
        sources[member].push_back(static_cast<int>(source - group.begin()));
      }
    }
    Require(FindCycle(sources).empty(), "its recurrence has no delay");
    std::vector<int> order;
    for (const std::vector<int>& alone : StrongComponents(sources))
      order.push_back(group[alone[0]]);
    return order;
  }

  void PropagateNeeds(const Stage& stage) {
    for (const int node : stage.members) {
      const Descriptor& input = nodes_[node].input;
      if (nodes_.PoolingOf(node)) AddNeeds(input, stage.pooled_times);
      for (const Tap& tap : nodes_.TapsOf(node)) AddNeeds(input, stage.times.Shifted(tap.offset));
    }
  }

  void AddNeeds(const Descriptor& descriptor, const TimeRange& times) {
    if (descriptor.kind == Descriptor::Kind::kNode) {
      TimeRange& need = needs_.try_emplace(nodes_.Find(descriptor.node), times).first->second;
      need = need.Hull(times);
    }
    for (const Descriptor& operand : descriptor.operands) {
      AddNeeds(operand, OperandTimes(descriptor, times));
    }
  }

  const Nodes& nodes_;
  const NodeTimes& supplied_;
  NodeTimes needs_;
  int growth_step_;
  Edges groups_;
  Bounds bounds_;
};

}  // namespace

std::vector<Stage> ScheduleStages(const Nodes& nodes, const NodeTimes& supplied,
                                  const NodeTimes& wanted, int growth_step) {
  return Scheduler(nodes, supplied, wanted, growth_step).Run();
}

}  // namespace jebena::exporting
