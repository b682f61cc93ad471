#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nnet/index.h"

namespace jebena {

struct NodeIndexes {
  std::string name;
  std::vector<Index> indexes;  // In any order. Sequences may differ in which they have.
  // Whether each row of an input is on, or of an output is wanted. Empty if all are.
  std::vector<bool> mask;
  bool has_sparse_deriv = false;  // The caller can give an output's derivative in that form.

  bool operator==(const NodeIndexes&) const = default;
};

// The rows of input nodes that a minibatch supplies, and those of output nodes that it asks for.
struct Request {
  std::vector<NodeIndexes> inputs;
  std::vector<NodeIndexes> outputs;
  bool with_gradient = false;
  // Derivatives at earlier and later times are zero.
  std::optional<int> min_deriv_time;
  std::optional<int> max_deriv_time;
  // Keeps few activations, and computes the others again in the backward pass.
  bool rematerializes = false;
  bool fuse = true;  // Tests hold the results equal without it.

  bool operator==(const Request&) const = default;
};

}  // namespace jebena
