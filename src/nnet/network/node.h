// A node of the network, and its statement in configs and models.
#pragma once

#include <string>

#include "nnet/config-line.h"
#include "nnet/network/descriptor.h"

namespace jebena {

enum class ObjectiveKind { kLinear, kQuadratic, kSoftmax };

// As a config writes it.
std::string_view NameOf(ObjectiveKind objective);

// Nodes refer to one another, and to components, by name, so that edits need no renumbering.
struct Node {
  enum class Kind { kInput, kComponent, kDimRange, kOutput };

  Kind kind = Kind::kInput;
  std::string name;
  // A dim-range node's is the plain name of its source. An input node has none.
  Descriptor input;
  std::string component;
  int dim = 0;         // Of an input or a dim-range node.
  int dim_offset = 0;  // Of a dim-range node.
  ObjectiveKind objective = ObjectiveKind::kLinear;
  float margin = 0;    // Of the objective softmax.
  std::string origin;  // `file:line`, for messages, if it comes from a config.
};

Node ParseNode(ConfigLine& statement);

// `details` goes where nnet-info shows the dims.
std::string NodeStatement(const Node& node, std::string_view details = "");

// Calls `visit` with the name of each node that `node` reads. N is Node, const or not.
template <class N, class Function>
void ForEachSource(N& node, const Function& visit) {
  if (node.kind != Node::Kind::kInput) ForEachNodeName(node.input, visit);
}

}  // namespace jebena
