// Makes minibatches of chain examples, for the same trainer that takes plain ones.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "chain/objective/chain-objective.h"
#include "train/minibatch-table.h"

namespace jebena {

// It must outlive the minibatches.
class ChainMinibatches {
 public:
  // `graph_name` is for messages.
  ChainMinibatches(Backend& backend, int pdfs, const Wfst& graph, std::string graph_name,
                   const ChainOptions& options);
  // The number of pdfs is the dim of the network's node `output`.
  ChainMinibatches(Backend& backend, const Network& network, const std::string& graph_file,
                   const ChainOptions& options, std::string_view output = "output");

  // Throws if the example fits neither the network nor the graph. Several threads may call it.
  Minibatch Make(const Network& network, ChainExample example);

  MinibatchTable Table(std::string specifier);

 private:
  void AddOutput(const Network& network, std::span<const ChainOutput> outputs, const Vector& mask,
                 Minibatch& minibatch);
  void CheckAgainstGraph(const NumeratorGraph& numerator);

  std::string graph_name_;
  ChainWorkspace workspace_;
  std::mutex check_mutex_;
  bool graph_has_matched_ = false;
  int mismatches_ = 0;
};

}  // namespace jebena
