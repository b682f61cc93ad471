#include "chain/prepare/make-supervision.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "chain/prepare/pdf-graph.h"
#include "fst/algorithms/algorithms.h"
#include "lang/expansion.h"

namespace jebena {
namespace {

// For each output frame.
using AllowedPhones = std::vector<std::vector<int>>;

AllowedPhones AllowPhones(const ProtoSupervision& phones, const SupervisionOptions& options) {
  const auto output_frame = [&](int frame) {
    return CeilDivide(std::clamp(frame, 0, phones.frames), options.subsampling);
  };
  AllowedPhones allowed(output_frame(phones.frames));
  for (const ProtoSupervision::Span& span : phones.spans) {
    const int end = output_frame(span.end + options.right_tolerance);
    for (int frame = output_frame(span.first - options.left_tolerance); frame < end; ++frame) {
      allowed[frame].push_back(span.phone);
    }
  }
  for (std::vector<int>& frame : allowed) std::sort(frame.begin(), frame.end());
  return allowed;
}

// The paths of an acceptor of transition ids that have an allowed phone on each frame. A state of
// the result is one of the acceptor's at some time.
Wfst Unroll(const Wfst& graph, const AllowedPhones& allowed, const TransitionModel& model) {
  Wfst result{.start = 0};
  std::vector<int> originals = {graph.start};
  std::vector<int> latest_copies(graph.states.size(), Wfst::kNoState);
  for (const std::vector<int>& phones : allowed) {
    const int next_time = Size(originals);
    while (Size(result.states) < next_time) {
      const int original = originals[result.states.size()];
      Wfst::State& state = result.states.emplace_back();
      for (const Wfst::Arc& arc : graph.states[original].arcs) {
        if (!std::ranges::binary_search(phones, model.TupleOf(arc.input).phone)) continue;
        if (latest_copies[arc.to] < next_time) {
          latest_copies[arc.to] = Size(originals);
          originals.push_back(arc.to);
        }
        state.arcs.emplace_back(arc).to = latest_copies[arc.to];
      }
    }
  }
  while (result.states.size() < originals.size()) {
    result.states.push_back(
        {.final_cost = graph.states[originals[result.states.size()]].final_cost});
  }
  return Connect(result);
}

void SubtractBestPathCost(Wfst& graph) {
  graph = PushWeights(graph);
  Wfst::State& start = graph.states[graph.start];
  float best = start.final_cost;
  for (const Wfst::Arc& arc : start.arcs) best = std::min(best, arc.cost);
  start.final_cost -= best;
  for (Wfst::Arc& arc : start.arcs) arc.cost -= best;
}

}  // namespace

ProtoSupervision ProtoSupervision::FromAlignment(std::span<const std::pair<int, int>> lengths) {
  if (lengths.empty()) throw ItemError("its alignment is empty");
  ProtoSupervision phones{.graph = {.start = 0}};
  for (const auto& [phone, length] : lengths) {
    Require(phone > 0 && length > 0 && length <= kMaxDim - phones.frames,
            "it has the phone {} for {} frames; both must be positive, and an utterance has at "
            "most {} frames",
            phone, length, kMaxDim);
    phones.spans.push_back({phone, phones.frames, phones.frames + length});
    phones.graph.states.push_back({{{phone, phone, 0, Size(phones.spans)}}});
    phones.frames += length;
  }
  phones.graph.states.push_back({.final_cost = 0});
  return phones;
}

ProtoSupervision ProtoSupervision::FromLattice(const Lattice& lattice, float lm_scale) {
  const auto require = [](bool condition, std::string_view fault) {
    if (condition) return;
    throw ItemError(
        "its lattice {}; expected one from lattice-align-phones "
        "--replace-output-symbols=true",
        fault);
  };
  // 0 stands for a time that is not known yet.
  const auto agree = [&](int& time, int found) {
    require(time == 0 || time == found, "has paths of different lengths");
    time = found;
  };
  if (lattice.empty()) throw ItemError("its lattice is empty");
  ProtoSupervision phones{
      .graph = {lattice.start, std::vector<Wfst::State>(lattice.states.size())}};
  std::vector<int> times(lattice.states.size());
  for (const int from : TopologicalOrder(lattice)) {
    Wfst::State& state = phones.graph.states[from];
    for (const Lattice::Arc& arc : lattice.states[from].arcs) {
      require(arc.word != kEpsilon, "has an arc without a phone");
      agree(times[arc.to], times[from] + Size(arc.weight.ids));
      phones.spans.push_back({arc.word, times[from], times[arc.to]});
      state.arcs.push_back({arc.word, arc.word, lm_scale * arc.weight.graph, arc.to});
    }
    if (const auto& weight = lattice.states[from].final_weight) {
      require(weight->ids.empty(), "has frames after its last phone");
      agree(phones.frames, times[from]);
      state.final_cost = lm_scale * weight->graph;
    }
  }
  if (phones.frames == 0) throw ItemError("its lattice is empty");
  if (lm_scale != 0) SubtractBestPathCost(phones.graph);
  return phones;
}

void SupervisionOptions::Bind(Options& options) {
  options.Bind("left-tolerance", left_tolerance, "Input frames by which a phone may start early");
  options.Bind("right-tolerance", right_tolerance, "Input frames by which it may end late");
  options.Bind("frame-subsampling-factor", subsampling, "Input frames per output frame");
  options.Bind("lm-scale", lm_scale, "Factor on the graph costs of lattices");
  options.Bind("convert-to-pdfs", convert_to_pdfs,
               "If false, keep transition ids, for nnet-chain-get-egs --transition-model");
}

void SupervisionOptions::Validate() const {
  Require(std::min(left_tolerance, right_tolerance) >= -kMaxDim &&
              std::max(left_tolerance, right_tolerance) <= kMaxDim,
          "--left-tolerance and --right-tolerance are limited to {} frames", kMaxDim);
  Require(subsampling > 0, "--frame-subsampling-factor must be positive, not {}", subsampling);
  Require(std::isfinite(lm_scale) && lm_scale >= 0, "--lm-scale cannot be negative, found {}",
          lm_scale);
}

Supervision MakeSupervision(const ProtoSupervision& phones, const Tree& tree,
                            const TransitionModel& model, const SupervisionOptions& options) {
  const AllowedPhones allowed = AllowPhones(phones, options);
  const Wfst ids =
      InputAcceptor(ExpandPhones(phones.graph, tree, model, {.transition = 0, .self_loop = 0}));
  RequireFits(ids, Size(allowed));
  Supervision supervision{.frames = Size(allowed),
                          .labels = options.convert_to_pdfs ? model.NumPdfs() : model.num_ids()};
  Wfst& graph = supervision.graphs.emplace_back(Unroll(ids, allowed, model));
  if (graph.empty()) {
    throw ItemError(
        "its phones are too short to get a frame each within --left-tolerance={} and "
        "--right-tolerance={}",
        options.left_tolerance, options.right_tolerance);
  }
  if (options.convert_to_pdfs) MapToPdfs(graph, model);
  return supervision;
}

}  // namespace jebena
