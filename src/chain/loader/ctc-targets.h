// Sequences of labels as targets, for CTC on whole utterances.
#pragma once

#include "train/loader/targets.h"

namespace jebena {

// The table has vectors of the network's outputs, of which none is the blank.
std::unique_ptr<TargetIndexer> MakeCtcIndexer(const Network& network, int blank, int subsampling,
                                              const std::string& table);

// The network must outlive the result.
std::unique_ptr<Targets> MakeCtcTargets(Backend& backend, const Network& network, int subsampling);

}  // namespace jebena
