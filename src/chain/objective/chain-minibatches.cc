#include "chain/objective/chain-minibatches.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/log.h"
#include "examples/example-mask.h"
#include "fst/wfst-codec.h"

namespace jebena {
namespace {

ChainWorkspace MakeWorkspace(Backend& backend, int pdfs, const Wfst& graph,
                             std::string_view graph_name, const ChainOptions& options) {
  options.Validate();
  return {options, WithContext(graph_name, [&] { return Denominator(backend, graph, pdfs); }),
          Numerator(backend)};
}

}  // namespace

ChainMinibatches::ChainMinibatches(Backend& backend, int pdfs, const Wfst& graph,
                                   std::string graph_name, const ChainOptions& options)
    : graph_name_(std::move(graph_name)),
      workspace_(MakeWorkspace(backend, pdfs, graph, graph_name_, options)) {}

ChainMinibatches::ChainMinibatches(Backend& backend, const Network& network,
                                   const std::string& graph_file, const ChainOptions& options,
                                   std::string_view output)
    : ChainMinibatches(backend, OutputDim(network, output), ReadObject<Wfst>(graph_file),
                       graph_file, options) {}

Minibatch ChainMinibatches::Make(const Network& network, ChainExample example) {
  Minibatch minibatch;
  for (ExampleIo& io : example.inputs) {
    if (IsMask(io) || IsHidden(io)) continue;
    AddIo(network, io, MaskOf(example.inputs, io.name), minibatch);
  }
  std::map<std::string, std::vector<ChainOutput>> by_name;
  for (ChainOutput& output : example.outputs) by_name[output.name].push_back(std::move(output));
  for (const auto& [name, outputs] : by_name) {
    AddOutput(network, outputs, MaskOf(example.inputs, name), minibatch);
  }
  return minibatch;
}

void ChainMinibatches::AddOutput(const Network& network, std::span<const ChainOutput> outputs,
                                 const Vector& mask, Minibatch& minibatch) {
  const int pdfs = workspace_.denominator.pdfs();
  for (const ChainOutput& output : outputs) {
    Require(output.supervision.labels == pdfs,
            "its supervision has {} pdfs, but the network has {} outputs: one is from another tree",
            output.supervision.labels, pdfs);
  }
  ChainTargets targets(outputs);
  CheckAgainstGraph(targets.numerator);
  Vector& weights = targets.deriv_weights;
  if (!workspace_.options.apply_deriv_weights) std::fill(weights.begin(), weights.end(), 1);
  for (int i = 0; i < Size(mask); ++i) weights[i] *= mask[i];

  const int number = Size(minibatch.request.outputs);
  const auto ask_for = [&](const std::string& name) {
    const int dim = OutputDim(network, name);
    Require(dim == pdfs, "output {} has dim {}, but there are {} pdfs", Quote(name), dim, pdfs);
    minibatch.request.outputs.push_back({name, targets.indexes});
  };
  ask_for(outputs.front().name);
  if (workspace_.options.xent != 0) {
    WithContext("--xent-regularize",
                [&] { ask_for(outputs.front().name + std::string(kCrossEntropySuffix)); });
  }
  minibatch.objectives.push_back(
      std::make_unique<ChainObjective>(number, std::move(targets), workspace_));
}

// A single sequence proves nothing: one that could not be normalised is kept as it is.
void ChainMinibatches::CheckAgainstGraph(const NumeratorGraph& numerator) {
  constexpr int kMostMismatches = 8;
  const std::lock_guard lock(check_mutex_);
  for (int part = 0; part < numerator.parts() && !graph_has_matched_; ++part) {
    graph_has_matched_ = workspace_.denominator.SharesAPath(numerator, part);
    Require(
        graph_has_matched_ || ++mismatches_ < kMostMismatches,
        "{} allows no path of the first {} sequences: the denominator graph and the examples are "
        "from different trees or phone models",
        graph_name_, kMostMismatches);
  }
  if (!graph_has_matched_) {
    Warn("{} allows no path of the sequences so far; is it from another tree?", graph_name_);
  }
}

MinibatchTable ChainMinibatches::Table(std::string specifier) {
  return {std::move(specifier),
          std::function([this](const Network& network, TableEntry<ChainExample> entry) {
            return Make(network, std::move(entry.value));
          })};
}

}  // namespace jebena
