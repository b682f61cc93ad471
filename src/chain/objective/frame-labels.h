// Chain supervision as a label for each frame, which is what LDA needs.
#pragma once

#include "chain/objective/chain-targets.h"

namespace jebena {

class FrameLabeller {
 public:
  explicit FrameLabeller(Backend& backend) : backend_(backend), numerator_(backend) {}

  // The labels are the stored alignment, or else the posteriors with all outputs at 0.
  Example operator()(ChainExample example);

 private:
  SparseMatrix Posteriors(const ChainOutput& output);

  Backend& backend_;
  Numerator numerator_;
};

}  // namespace jebena
