#include "chain/objective/numerator.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

// What joining added to the costs of the arcs of `state`, if they are otherwise those of `model`.
std::optional<float> ExtraCost(const Wfst::State& state, const Wfst::State& model) {
  constexpr float kRounding = 1e-4F;  // Text keeps six digits.
  if (model.arcs.empty() || state.arcs.size() != model.arcs.size()) return std::nullopt;
  const float extra = state.arcs[0].cost - model.arcs[0].cost;
  const auto same = [&](const Wfst::Arc& a, const Wfst::Arc& b) {
    return a.input == b.input && a.to == b.to && std::abs(a.cost - b.cost - extra) <= kRounding;
  };
  if (!std::equal(state.arcs.begin(), state.arcs.end(), model.arcs.begin(), same))
    return std::nullopt;
  return extra;
}

// Merging copies the arcs of a sequence's start to each final state of the one before. This finds
// those states' final weights again, or nothing if the graph was made otherwise.
std::optional<Vector> WeightsAtJoint(std::span<const Wfst::State> states) {
  Vector weights;
  for (const Wfst::State& state : states) {
    const std::optional<float> extra = ExtraCost(state, states.front());
    if (!extra) return std::nullopt;
    weights.push_back(-*extra);
  }
  return weights;
}

Vector FinalWeights(std::span<const Wfst::State> states) {
  Vector weights;
  for (const Wfst::State& state : states) weights.push_back(-state.final_cost);
  return weights;
}

class Builder {
 public:
  Builder(NumeratorGraph& out, int max_stored_values)
      : out_(out), max_stored_values_(max_stored_values) {}

  void AddEndToEnd(const Supervision& supervision) {
    for (const Wfst& graph : supervision.graphs) {
      const GraphLayer all = AddStates(graph.states, Size(out_.final_weights));
      const int interval = CheckpointInterval(supervision.frames, Size(graph.states));
      for (int t = 0; t <= supervision.frames; ++t) {
        if (t < interval || t % interval == 0) {
          AddLayer(all);
        } else {
          const GraphLayer sharing = out_.layers.end()[-interval];
          out_.layers.push_back(sharing);
        }
      }
      EndPart(supervision, supervision.frames, FinalWeights(graph.states));
    }
  }

  void AddRegular(const Supervision& supervision) {
    const Wfst& graph = supervision.graphs.front();
    const std::vector<int> times = StateTimes(graph);
    const auto first_at = [&](int t) {
      return static_cast<int>(std::lower_bound(times.begin(), times.end(), t) - times.begin());
    };
    const int end = supervision.sequences * supervision.frames;
    std::span<const Wfst::State> states = std::span(graph.states).first(1);
    for (int t = 1, part_start = 0; t <= end; ++t) {
      const int first = first_at(t);
      AddLayer(AddStates(states, Size(out_.final_weights) + Size(states) - first));
      states = std::span(graph.states).subspan(first, first_at(t + 1) - first);
      if (t % supervision.frames != 0) continue;
      const std::optional<Vector> weights =
          t == end ? FinalWeights(states) : WeightsAtJoint(states);
      if (!weights) continue;
      AddLayer(AddStates(std::vector<Wfst::State>(states.size()), 0));
      EndPart(supervision, t - std::exchange(part_start, t), *weights);
      states = states.first(1);
    }
  }

 private:
  // The square root needs the least memory: as many checkpoints as frames between two of them.
  [[nodiscard]] int CheckpointInterval(int frames, int states) const {
    if (int64_t{frames} * states <= max_stored_values_) return frames + 1;
    return std::max(2, static_cast<int>(std::ceil(std::sqrt(frames))));
  }

  // `shift` renumbers the states that the arcs lead to.
  GraphLayer AddStates(std::span<const Wfst::State> states, int shift) {
    ArcGroups& emitting = out_.graph.emitting;
    const int first_state = Size(out_.final_weights);
    const int first_group = emitting.size();
    const int first_arc = Size(emitting.arcs);
    for (int i = 0; i < Size(states); ++i) {
      for (const Wfst::Arc& arc : states[i].arcs) {
        emitting.arcs.push_back({first_state + i, arc.to + shift, arc.input - 1, -arc.cost});
      }
    }
    std::ranges::stable_sort(std::span(emitting.arcs).subspan(first_arc), {}, &GraphArc::pdf);
    for (int end = first_arc + 1; end <= Size(emitting.arcs); ++end) {
      if (end == Size(emitting.arcs) || emitting.arcs[end].pdf != emitting.arcs[end - 1].pdf) {
        emitting.starts.push_back(end);
      }
    }
    out_.final_weights.resize(first_state + states.size(), -kInfiniteCost);
    return {first_state, first_state + Size(states), first_group, emitting.size()};
  }

  void AddLayer(GraphLayer layer) {
    const int states = layer.end_state - layer.first_state;
    JEBENA_CHECK(states > 0);
    Require(states <= std::numeric_limits<int>::max() - out_.values,
            "the supervision needs more than 2^31 values; use shorter utterances or smaller "
            "minibatches");
    layer.first_value = std::exchange(out_.values, out_.values + states);
    out_.layers.push_back(layer);
  }

  // The weights are those of the latest states.
  void EndPart(const Supervision& supervision, int frames, const Vector& final_weights) {
    std::copy_backward(final_weights.begin(), final_weights.end(), out_.final_weights.end());
    out_.frame_starts.push_back(out_.frame_starts.back() + frames);
    out_.weights.push_back(supervision.weight);
  }

  NumeratorGraph& out_;
  int max_stored_values_;
};

}  // namespace

NumeratorGraph::NumeratorGraph(std::span<const ChainOutput> outputs, int max_stored_values) {
  Builder builder(*this, max_stored_values);
  for (const ChainOutput& output : outputs) {
    const Supervision& supervision = output.supervision;
    supervision.end_to_end ? builder.AddEndToEnd(supervision) : builder.AddRegular(supervision);
  }
  graph.entering = GroupBy(&GraphArc::to, Size(final_weights), graph.emitting.arcs);
  graph.leaving = GroupBy(&GraphArc::from, Size(final_weights), graph.emitting.arcs);
}

Numerator::Numerator(Backend& backend)
    : backend_(backend),
      graph_(backend),
      layers_(backend, Access::kReadOnly),
      final_weights_(backend, Access::kReadOnly) {}

op::ForwardBackward Numerator::Prepare(Scratch& scratch, const NumeratorGraph& graph, Buffer* rows,
                                       const CuSubMatrix& y, const CuSubMatrix& totals,
                                       const CuSubMatrix& posteriors) {
  backend_.Upload(final_weights_.Resize(1, Size(graph.final_weights)), graph.final_weights);
  return {totals,
          posteriors,
          y,
          final_weights_.view(),
          graph_.Assign(graph.graph),
          PutSequences(scratch, graph.frame_starts, rows),
          layers_.Assign(graph.layers),
          graph.values};
}

void Numerator::Run(const NumeratorGraph& graph, Buffer* rows, const CuSubMatrix& y,
                    const CuSubMatrix& totals, const CuSubMatrix& posteriors) {
  const ProfileRange range(backend_, "chain numerator");
  Scratch scratch(backend_);
  backend_.Run(op::Fill(posteriors));
  backend_.Run(Prepare(scratch, graph, rows, y, totals, posteriors));
}

}  // namespace jebena
