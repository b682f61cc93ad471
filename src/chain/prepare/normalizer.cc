#include "chain/prepare/normalizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/log.h"
#include "chain/prepare/timed-graph.h"
#include "fst/wfst-codec.h"

namespace jebena {

void BindNormalizationScale(Options& options, float& scale) {
  options.Bind("normalization-fst-scale", scale, "Factor on the costs of normalization.fst");
}

SupervisionNormalizer::SupervisionNormalizer(const std::string& file, float scale) : file_(file) {
  Require(std::isfinite(scale) && scale >= 0,
          "--normalization-fst-scale cannot be negative, found {}", scale);
  graph_ = Connect(ReadObject<Wfst>(file));
  Require(!graph_.empty(), "{}: the graph is empty", file);
  if (!std::ranges::all_of(graph_.states, &Wfst::State::is_final)) {
    Warn("{}: not every state is final, as in a normalization.fst; is it den.fst?", file);
  }
  for (Wfst::State& state : graph_.states) {
    if (state.is_final()) state.final_cost *= scale;  // Infinity times 0 would be NaN.
    for (Wfst::Arc& arc : state.arcs) {
      Require(arc.input != kEpsilon && arc.input == arc.output,
              "{}: expected an acceptor without epsilons", file);
      arc.cost *= scale;
      largest_label_ = std::max(largest_label_, arc.input);
    }
  }
}

Wfst SupervisionNormalizer::NormalizeTimed(const Wfst& graph) {
  if (!deterministic_) deterministic_.emplace(graph_);
  deterministic_->LimitMemory();
  return DeterminizeAndMinimize(graph, &*deterministic_);
}

Wfst SupervisionNormalizer::NormalizeEndToEnd(const Wfst& graph) {
  if (!sorted_) sorted_.emplace(graph_);
  Wfst result = Compose(graph, *sorted_);
  MakeStartFirst(result);
  return result;
}

void SupervisionNormalizer::Apply(Supervision& supervision) {
  Require(largest_label_ <= supervision.labels,
          "it has {} pdfs, and {} has at least {}; they are from different trees",
          supervision.labels, file_, largest_label_);
  Require(supervision.end_to_end || supervision.sequences == 1,
          "it is a minibatch; normalise examples before they are merged");
  std::vector<Wfst> graphs;
  for (const Wfst& graph : supervision.graphs) {
    graphs.push_back(supervision.end_to_end ? NormalizeEndToEnd(graph) : NormalizeTimed(graph));
    if (graphs.back().empty() || graphs.back().states.front().arcs.empty()) {
      throw ItemError(
          "{} has none of its pdf sequences: the phone language model never saw these phones in "
          "this order, or it is from another tree",
          file_);
    }
  }
  supervision.graphs = std::move(graphs);
}

}  // namespace jebena
