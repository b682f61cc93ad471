// The supervision of a whole utterance, from its training graph and no alignment.
#pragma once

#include <optional>
#include <string>

#include "chain/prepare/normalizer.h"
#include "hmm/transition-model.h"

namespace jebena {

class EndToEndSupervisor {
 public:
  // The graphs have the transition ids of `model_file`. `normalization` is a file too.
  EndToEndSupervisor(std::string model_file, const std::optional<std::string>& normalization);

  // Throws an ItemError if no path fits into so many output frames.
  Supervision Make(const Wfst& training_graph, int frames);

 private:
  std::string model_file_;
  TransitionModel model_;
  int pdfs_;
  std::optional<SupervisionNormalizer> normalizer_;
};

}  // namespace jebena
