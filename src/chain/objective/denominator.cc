#include "chain/objective/denominator.h"

#include <cmath>
#include <set>
#include <utility>

#include "chain/examples/initial-probabilities.h"
#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

GroupedGraph Grouped(const Wfst& graph, int pdfs) {
  std::vector<GraphArc> arcs;
  for (int state = 0; state < Size(graph.states); ++state) {
    for (const Wfst::Arc& arc : graph.states[state].arcs) {
      Require(
          arc.input != kEpsilon,
          "state {} has an epsilon arc; a denominator graph has none (chain-make-den-fst writes "
          "one)",
          state);
      Require(arc.input <= pdfs,
              "state {} has pdf {}, but the network has {} outputs: the denominator graph is from "
              "another tree",
              state, arc.input - 1, pdfs);
      arcs.push_back({state, arc.to, arc.input - 1, std::exp(-arc.cost)});
    }
  }
  Require(!graph.empty() && !arcs.empty(), "the denominator graph is empty");
  return {GroupBy(&GraphArc::to, Size(graph.states), arcs),
          GroupBy(&GraphArc::from, Size(graph.states), arcs), GroupBy(&GraphArc::pdf, pdfs, arcs)};
}

}  // namespace

Denominator::Denominator(Backend& backend, const Wfst& graph, int pdfs)
    : backend_(backend),
      host_(Grouped(graph, pdfs)),
      memory_(backend),
      graph_(memory_.Assign(host_)),
      initial_(backend, Access::kReadOnly) {
  backend.Upload(initial_.Resize(1, graph_.states), InitialProbabilities(graph));
}

bool Denominator::SharesAPath(const NumeratorGraph& numerator, int part) const {
  constexpr int kAnywhere = -1;
  // Pairs of a state of the part and one of ours. Depth first, which soon finds a path.
  std::vector<std::pair<int, int>> open = {{numerator.StartOf(part), kAnywhere}};
  std::set<std::pair<int, int>> seen;
  while (!open.empty()) {
    const auto [theirs, ours] = open.back();
    open.pop_back();
    if (std::isfinite(numerator.final_weights[theirs])) return true;
    for (const GraphArc& arc : numerator.graph.leaving[theirs]) {
      for (const GraphArc& own :
           ours == kAnywhere ? host_.emitting[arc.pdf] : host_.leaving[ours]) {
        if (own.pdf == arc.pdf && seen.emplace(arc.to, own.to).second)
          open.emplace_back(arc.to, own.to);
      }
    }
  }
  return false;
}

op::LeakyForwardBackward Denominator::Prepare(Scratch& scratch, std::span<const int> frame_starts,
                                              Buffer* rows, const CuSubMatrix& y, float leak,
                                              const CuSubMatrix& totals,
                                              const CuSubMatrix& posteriors) const {
  return {totals, posteriors, y, initial_.view(), graph_, PutSequences(scratch, frame_starts, rows),
          leak};
}

void Denominator::Run(std::span<const int> frame_starts, Buffer* rows, const CuSubMatrix& y,
                      float leak, const CuSubMatrix& totals, const CuSubMatrix& posteriors) {
  const ProfileRange range(backend_, "chain denominator");
  Scratch scratch(backend_);
  backend_.Run(Prepare(scratch, frame_starts, rows, y, leak, totals, posteriors));
}

}  // namespace jebena
