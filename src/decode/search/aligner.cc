#include "decode/search/aligner.h"

namespace jebena {
namespace {

// For --careful. A search that runs ahead of the audio can then run past the end, and fail, where
// otherwise it would wait in the last state and seem to succeed.
Wfst WithDeadEndCopy(Wfst graph) {
  const int count = graph.empty() ? 0 : Size(graph.states);
  for (int from = 0; from < count; ++from) {
    graph.states.push_back({graph.states[from].arcs});
    for (Wfst::Arc& arc : graph.states.back().arcs) arc.to += count;
    if (Wfst::State& state = graph.states[from]; state.is_final()) {
      state.arcs.push_back({.cost = state.final_cost, .to = graph.start + count});
    }
  }
  return graph;
}

}  // namespace

void AlignOptions::Bind(Options& options) {
  options.Bind("beam", beam, "Drop paths that trail the best by this");
  options.Bind("retry-beam", retry_beam, "If not 0, the beam of a second try");
  options.Bind("careful", careful, "Fail where the best path would run past the transcript's end");
  options.Bind("transition-scale", scales.transition, "Of the costs of choosing among transitions");
  options.Bind("self-loop-scale", scales.self_loop, "Of the costs of staying in a state or not");
}

void AlignOptions::Validate() const {
  Require(beam > 0, "--beam must be positive, found {}", beam);
  Require(retry_beam == 0 || retry_beam > beam, "--retry-beam must be 0 or more than --beam");
  scales.Validate();
}

Aligner::Aligner(const TransitionModel& model, const AlignOptions& options)
    : options_(options), transition_costs_(TransitionCosts(model, options.scales)) {}

void Aligner::Adapt(FlatWfst& graph) const {
  for (Wfst::Arc& arc : graph.arcs) arc.cost += transition_costs_[arc.input];
  if (options_.careful) graph = FlatWfst::From(WithDeadEndCopy(graph.Unflattened()));
}

Aligner::Result Aligner::Align(const SearchGraph& graph, const StreamedMatrix& scores) const {
  constexpr int kMinActive = 20;
  SearchOptions search{.beam = options_.beam, .min_active = kMinActive, .lattice_beam = 0};
  const bool may_retry = options_.retry_beam != 0;
  Vector kept;
  const auto next_rows = [&] {
    const std::span<const float> rows = scores.next_rows();
    if (may_retry) kept.insert(kept.end(), rows.begin(), rows.end());
    return rows;
  };
  Decoder decoder(graph, search);
  std::optional<RawLattice> raw = decoder.Decode({scores.rows, scores.cols, next_rows});
  if (!raw && may_retry) {
    search.beam = options_.retry_beam;
    raw = Decoder(graph, search).Decode({scores.rows, scores.cols, [&] {
                                           return std::span<const float>(kept);
                                         }});
  }
  if (!raw) decoder.ThrowNoPath("check the transcript, or widen --beam or --retry-beam");

  Result result;
  for (const RawLattice::Arc& arc : raw->BestPath().arcs) {
    result.cost += double{arc.graph} + arc.acoustic;
    if (arc.id == kEpsilon) continue;
    result.ids.push_back(arc.id);
    result.scores.push_back(-arc.acoustic);
  }
  return result;
}

}  // namespace jebena
