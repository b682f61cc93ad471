// Makes minibatches of chain examples, for the same trainer that takes plain ones.
#pragma once

#include <optional>
#include <string>

#include "chain/objective/chain-objective.h"
#include "train/minibatch-table.h"

namespace jebena {

// It must outlive the minibatches.
class ChainMinibatches {
 public:
  // The number of pdfs is the dim of the network's `output`. `graph_name` is for messages.
  ChainMinibatches(Backend& backend, const Network& network, const Wfst& graph,
                   std::string graph_name, const ChainOptions& options);

  // Throws if the example fits neither the network nor the graph.
  Minibatch Make(const Network& network, ChainExample example);

  MinibatchTable Table(std::string specifier);

 private:
  void AddOutput(const Network& network, std::span<const ChainOutput> outputs, const Vector& mask,
                 Minibatch& minibatch);
  void CheckAgainstGraph(const NumeratorGraph& numerator);

  std::string graph_name_;
  ChainWorkspace workspace_;
  bool graph_has_matched_ = false;
  int mismatches_ = 0;
};

}  // namespace jebena
