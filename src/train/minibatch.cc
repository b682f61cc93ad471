#include "train/minibatch.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "examples/example-mask.h"
#include "train/frame-objective.h"

namespace jebena {
namespace {

void CheckAndAdd(const Network& network, ExampleIo& io, Vector mask, Minibatch& minibatch) {
  const int number = network.FindNode(io.name);
  const Node* node = number == Network::kNone ? nullptr : &network.nodes[number];
  Require(
      node != nullptr && (node->kind == Node::Kind::kInput || node->kind == Node::Kind::kOutput),
      "the network has no input or output node of that name");
  if (io.indexes.empty()) return;
  const int dim = network.Dim(*node);
  Require(io.values.cols() == dim, "it has dim {}, but the network's node has dim {}",
          io.values.cols(), dim);
  io.values.Decompress();
  ClearMaskedRows(io.values, mask);
  RequireFinite(io.values);
  for (const Index& index : io.indexes) {
    minibatch.sequences = std::max(minibatch.sequences, index.n + 1);
  }
  NodeIndexes rows{io.name, std::move(io.indexes), {mask.begin(), mask.end()}};
  if (node->kind == Node::Kind::kInput) {
    for (int row = 0; row < Size(mask); ++row) {
      Require(mask[row] == 0 || mask[row] == 1, "row {} of its mask is {}; an input's is 0 or 1",
              row, mask[row]);
    }
    minibatch.request.inputs.push_back(std::move(rows));
    minibatch.inputs.push_back(io.values.ToDense());
  } else {
    rows.has_sparse_deriv =
        node->objective == ObjectiveKind::kLinear && io.values.sparse() != nullptr;
    minibatch.objectives.push_back(std::make_unique<FrameObjective>(
        Size(minibatch.request.outputs), *node, std::move(io.values), std::move(mask)));
    minibatch.request.outputs.push_back(std::move(rows));
  }
}

}  // namespace

void AddIo(const Network& network, ExampleIo& io, Vector mask, Minibatch& minibatch) {
  try {
    CheckAndAdd(network, io, std::move(mask), minibatch);
  } catch (const Error& error) {
    // Never an ItemError: an example may hold many utterances, and is not skipped.
    throw Error("{}: {}", Quote(io.name), error.what());
  }
}

Minibatch MakeMinibatch(const Network& network, Example example) {
  Minibatch minibatch;
  for (ExampleIo& io : example.ios) {
    if (!IsMask(io)) AddIo(network, io, MaskOf(example.ios, io.name), minibatch);
  }
  Require(!minibatch.objectives.empty(), "the example has no rows for any output");
  return minibatch;
}

int OutputNumber(const Minibatch& minibatch, std::string_view name) {
  for (int i = 0; i < Size(minibatch.request.outputs); ++i) {
    if (minibatch.request.outputs[i].name == name) return i;
  }
  throw Error("the example has no output {}", Quote(name));
}

bool WeightCheck::Admits(Computer& computer, const Minibatch& minibatch) {
  computer.Prepare(minibatch.request);
  for (int i = 0; i < Size(minibatch.request.outputs); ++i) {
    const OutputRows output = computer.Output(i);
    const std::vector<bool>& wanted = minibatch.request.outputs[i].mask;
    masked_rows_ += std::count(output.rows.begin(), output.rows.end(), OutputRows::kMasked) -
                    std::count(wanted.begin(), wanted.end(), false);
  }
  bool has_weight = false;
  for (const auto& objective : minibatch.objectives) has_weight |= objective->HasWeight(computer);
  if (!has_weight) Warn("{}: its total weight is 0; skipping it", minibatch.origin);
  return has_weight;
}

void WeightCheck::LogMaskedRows() const {
  if (masked_rows_ > 0)
    Log("Masks on the inputs turned {} output rows off, which got weight 0.", masked_rows_);
}

void RunForward(Computer& computer, const Minibatch& minibatch, const RunOptions& options) {
  computer.Prepare(minibatch.request);
  for (int i = 0; i < Size(minibatch.inputs); ++i) computer.SetInput(i, minibatch.inputs[i]);
  computer.Forward(options);
}

}  // namespace jebena
