#include "chain/examples/chain-merge.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "examples/example-mask.h"

namespace jebena {
namespace {

// Outputs with equal keys can share a supervision. Lower keys come first.
auto RunKey(const ChainOutput& output) {
  return std::tuple(-output.supervision.frames, output.supervision.weight, output.indexes.front().t,
                    output.indexes.back().t);
}

// Makes the last state of `whole`, its only final one, the start of `part`. The final states of
// `part`, which come last, are joined into the new one.
void AppendSequence(Wfst& whole, Wfst&& part) {
  whole.states.pop_back();
  const int offset = Size(whole.states);
  int end = 0;
  while (!part.states[end].is_final()) ++end;
  for (Wfst::State& state : std::span(part.states).first(end)) {
    for (Wfst::Arc& arc : state.arcs) {
      if (arc.to >= end) arc.cost += part.states[arc.to].final_cost;
      arc.to = offset + std::min(arc.to, end);
    }
    whole.states.push_back(std::move(state));
  }
  whole.states.push_back({.final_cost = 0});
}

std::vector<Wfst> JoinGraphs(std::span<ChainOutput> run) {
  std::vector<Wfst> graphs;
  for (ChainOutput& part : run) graphs.push_back(std::move(part.supervision.graphs.front()));
  if (run.front().supervision.end_to_end || run.size() == 1) return graphs;
  Wfst whole{.start = 0, .states = {{.final_cost = 0}}};
  for (Wfst& graph : graphs) AppendSequence(whole, std::move(graph));
  graphs.resize(1);
  graphs.front() = std::move(whole);
  return graphs;
}

// Appends frame after frame, with a value of each sequence. One without values counts as all 1.
void Interleave(std::span<const Vector> sequences, int frames, Vector& values) {
  for (int frame = 0; frame < frames; ++frame) {
    for (const Vector& sequence : sequences)
      values.push_back(sequence.empty() ? 1 : sequence[frame]);
  }
}

bool AnyValues(std::span<const Vector> sequences) {
  return std::ranges::any_of(sequences, [](const Vector& values) { return !values.empty(); });
}

ChainOutput MergeRun(std::span<ChainOutput> run, int first_n) {
  std::vector<Wfst> graphs = JoinGraphs(run);
  ChainOutput merged{.name = run.front().name, .supervision = run.front().supervision};
  merged.supervision.sequences = Size(run);
  merged.supervision.graphs = std::move(graphs);
  if (run.size() > 1) merged.supervision.alignment_pdfs.clear();
  for (const Index& index : run.front().indexes) {
    for (int n = first_n; n < first_n + Size(run); ++n) merged.indexes.push_back({n, index.t});
  }
  std::vector<Vector> weights;
  for (ChainOutput& part : run) weights.push_back(std::move(part.deriv_weights));
  if (AnyValues(weights)) Interleave(weights, merged.supervision.frames, merged.deriv_weights);
  return merged;
}

// Appends the outputs that come of the one at `place`, and their mask if any example has one.
void MergeOutput(std::span<ChainExample> examples, int place, ChainExample& merged) {
  std::vector<ChainOutput> parts;
  std::vector<Vector> masks;
  for (ChainExample& example : examples) {
    parts.push_back(std::move(example.outputs[place]));
    masks.push_back(MaskOf(example.inputs, parts.back().name));
  }
  Vector mask;
  for (int first = 0, end = 0; first < Size(parts); first = end) {
    while (end < Size(parts) && RunKey(parts[end]) == RunKey(parts[first])) ++end;
    merged.outputs.push_back(MergeRun(std::span(parts).subspan(first, end - first), first));
    Interleave(std::span(masks).subspan(first, end - first), parts[first].supervision.frames, mask);
  }
  if (AnyValues(masks)) merged.inputs.push_back(MakeMask(RowsOfOutputs(merged).back(), mask));
}

}  // namespace

ExampleShape ShapeOf(const ChainExample& example, Lengths lengths) {
  ExampleShape shape = ShapeOf(example.inputs, lengths);
  for (const ExampleIo& input : example.inputs) {
    for (const Index& index : input.indexes) {
      Require(index.n == 0, "it is a minibatch already; only single examples can be merged");
    }
  }
  for (const ChainOutput& output : example.outputs) {
    const Supervision& supervision = output.supervision;
    Require(output.indexes.back().n == 0, "\"{}\" has more sequences than the input", output.name);
    shape.structure +=
        fmt::format(" {} {} {}", output.name, supervision.labels, supervision.end_to_end);
    if (lengths == Lengths::kEqual) {
      const auto [frames, weight, first_t, last_t] = RunKey(output);
      shape.structure += fmt::format(" {} {} {} {}", frames, weight, first_t, last_t);
    }
    shape.size = std::max(shape.size, supervision.frames);
  }
  return shape;
}

ChainExample MergeExamples(std::span<ChainExample> examples) {
  std::ranges::stable_sort(
      examples, {}, [](const ChainExample& example) { return RunKey(example.outputs.front()); });
  std::vector<std::span<const ExampleIo>> inputs;
  for (const ChainExample& example : examples) inputs.emplace_back(example.inputs);
  ChainExample merged{.inputs = MergeIos(inputs)};
  for (int place = 0; place < Size(examples.front().outputs); ++place) {
    MergeOutput(examples, place, merged);
  }
  return merged;
}

}  // namespace jebena
