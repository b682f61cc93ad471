#include "chain/prepare/pdf-graph.h"

#include <algorithm>
#include <tuple>

#include "fst/algorithms/algorithms.h"

namespace jebena {

TransitionModel ReadModelOf(const Tree& tree, std::string_view file) {
  auto model = ReadObject<TransitionModel>(file);
  Require(tree.NumPdfs() == model.NumPdfs(),
          "{}: it has {} pdfs, and the tree has {}; it is from another tree", file, model.NumPdfs(),
          tree.NumPdfs());
  return model;
}

Wfst InputAcceptor(Wfst graph) {
  ForEachArc(graph, [&](Wfst::Arc& arc) { arc.output = arc.input; });
  return RemoveEpsilons(graph, Semiring::kTropical);
}

void MapToPdfs(Wfst& acceptor, const TransitionModel& model) {
  ForEachArc(acceptor, [&](Wfst::Arc& arc) {
    arc.input = arc.output = model.TransitionOf(arc.input).pdf + 1;
  });
}

int MinFrames(const Wfst& acceptor) {
  constexpr int kUnseen = -1;
  if (acceptor.empty() || acceptor.states[acceptor.start].arcs.empty()) {
    throw ItemError("its transcript or graph is empty");
  }
  std::vector<int> distances(acceptor.states.size(), kUnseen);
  distances[acceptor.start] = 0;
  std::vector<int> queue = {acceptor.start};
  size_t next = 0;
  for (; !acceptor.states[queue[next]].is_final(); ++next) {
    for (const Wfst::Arc& arc : acceptor.states[queue[next]].arcs) {
      if (distances[arc.to] != kUnseen) continue;
      distances[arc.to] = distances[queue[next]] + 1;
      queue.push_back(arc.to);
    }
  }
  return distances[queue[next]];
}

void RequireFits(const Wfst& acceptor, int frames) {
  if (const int needed = MinFrames(acceptor); needed > frames) {
    throw ItemError(
        "its transcript is too long for its audio: it needs {} frames after subsampling, and has "
        "{}",
        needed, frames);
  }
}

void SortArcs(Wfst::State& state) {
  std::sort(state.arcs.begin(), state.arcs.end(), [](const Wfst::Arc& a, const Wfst::Arc& b) {
    return std::tie(a.input, a.to, a.cost) < std::tie(b.input, b.to, b.cost);
  });
}

}  // namespace jebena
