// Random networks for property tests, as a structure of their own and as a config.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/random.h"

namespace jebena {

// A descriptor as a user might write it, which need not be in normal form.
struct Expression {
  std::string function;  // Such as "Offset"; empty for a node.
  std::vector<Expression> operands;
  int node = 0;
  int a = 0;  // dt, the modulus, the new index, or the dim of a constant.
  int b = 0;  // dx; for ReplaceIndex, 1 if it replaces x.
  double value = 0;
};

struct GraphNode {
  std::string name;
  std::string type;  // "input", "range", "output", or a component's type without "Component".
  int dim = 0;
  Expression input;
  std::string component;
  std::vector<int> time_offsets = {0};
  int dim_offset = 0;
  std::optional<int> optional_offset;  // One of `time_offsets`.
  std::string mode;                    // Of a mask, or of global pooling.
  int period = 1;                      // Of statistics.
};

struct RandomNetwork {
  // Nodes 0 and 1 are the inputs "input" and "ivector"; the last is "output".
  enum class Coupling { kWithBatchNorm, kNone };
  RandomNetwork(Random& random, Coupling coupling);

  std::vector<GraphNode> nodes;
  std::string config;
};

}  // namespace jebena
