// Indexed utterances, with what it takes to make minibatches of them.
#pragma once

#include <span>
#include <vector>

#include "train/loader/targets.h"

namespace jebena {

class Dataset {
 public:
  // Both must outlive this.
  Dataset(std::string index_file, const Inputs& inputs, Targets& targets)
      : index_(std::move(index_file)), inputs_(inputs), targets_(targets) {}

  [[nodiscard]] const DataIndex& index() const { return index_; }
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }

  // Of at least one example. Several threads may call it.
  [[nodiscard]] Minibatch Load(std::span<const Draw> draws) const;

  // Cuts the examples into small minibatches, and loads every `workers`-th from `rank` on.
  [[nodiscard]] std::vector<Minibatch> LoadSample(std::span<const Draw> draws, int rank,
                                                  int workers) const;

 private:
  DataIndex index_;
  const Inputs& inputs_;
  Targets& targets_;
};

}  // namespace jebena
