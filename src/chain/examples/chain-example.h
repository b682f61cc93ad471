// An example for chain training, or a minibatch of them.
#pragma once

#include <string>
#include <vector>

#include "chain/examples/supervision.h"
#include "examples/example.h"

namespace jebena {

struct ChainOutput {
  std::string name;  // Of a node.
  // With B sequences, index k B + b is frame k of the supervision's sequence b.
  std::vector<Index> indexes;
  Supervision supervision;
  Vector deriv_weights;  // One per index, or none.

  bool operator==(const ChainOutput&) const = default;
};

// The output `output` of one sequence, whose frames have t = 0, `step`, ...
ChainOutput MakeOutput(Supervision supervision, Vector deriv_weights, int step);

struct ChainExample {
  // Masks are here too, those of outputs included. An output's mask has the indexes of all outputs
  // of that name, one after another.
  std::vector<ExampleIo> inputs;
  // A minibatch of mixed lengths has several of one name, one per length, each with its own n.
  std::vector<ChainOutput> outputs;

  bool operator==(const ChainExample&) const = default;
};

// For each name of an output, an io without values that has the indexes of its mask.
std::vector<ExampleIo> RowsOfOutputs(const ChainExample& example);

// Reading ensures what it does for an Example, at least one output, and that indexes, weights and
// supervision agree: t rises in equal steps, and n runs on from 0 through the outputs of one name.
template <>
struct Codec<ChainExample> {
  static ChainExample Read(Reader& reader);
  static void Write(Writer& writer, const ChainExample& example);
};

}  // namespace jebena
