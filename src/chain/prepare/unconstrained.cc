#include "chain/prepare/unconstrained.h"

#include <utility>

#include "chain/prepare/pdf-graph.h"
#include "chain/prepare/timed-graph.h"
#include "fst/algorithms/algorithms.h"
#include "lang/expansion.h"

namespace jebena {
namespace {

std::vector<int> RandomPdfs(const Wfst& graph, const TransitionModel& model, Random& random) {
  std::vector<int> pdfs;
  for (int state = graph.start; !graph.states[state].is_final();) {
    const std::vector<Wfst::Arc>& arcs = graph.states[state].arcs;
    const Wfst::Arc& arc = arcs[random.Below(Size(arcs))];
    pdfs.push_back(model.TransitionOf(arc.input).pdf);
    state = arc.to;
  }
  return pdfs;
}

// Those on the first frame stay: they are all that is left of a phone that began before the chunk.
Wfst WithoutSelfLoops(Wfst graph, const TransitionModel& model) {
  for (Wfst::State& state : std::span(graph.states).subspan(1)) {
    for (Wfst::Arc& arc : state.arcs) {
      if (model.TransitionOf(arc.input).is_self_loop) arc.input = kEpsilon;
    }
  }
  return InputAcceptor(std::move(graph));
}

Wfst Optimize(const Wfst& graph) {
  constexpr float kDelta = 0x1p-14F;
  const std::optional<Wfst> result = DeterminizeAcceptor(graph, kMaxChunkStates);
  if (!result) throw TooManyStatesError();
  return MinimizeEncoded(PushWeights(*result), kDelta);
}

}  // namespace

Supervision Unconstrained(Supervision chunk, const TransitionModel& model, Random& random) {
  Wfst& graph = chunk.graphs.front();
  chunk.alignment_pdfs = RandomPdfs(graph, model, random);
  graph = AddSelfLoops(Optimize(WithoutSelfLoops(std::move(graph), model)), model, 0);
  MapToPdfs(graph, model);
  graph = Optimize(graph);
  MakeStartFirst(graph);
  chunk.labels = model.NumPdfs();
  chunk.end_to_end = true;
  return chunk;
}

}  // namespace jebena
