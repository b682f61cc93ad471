// Gathers the statistics of a tree from alignments and features.
#pragma once

#include <string_view>

#include "hmm/transition-model.h"
#include "hmm/tree-stats.h"

namespace jebena {

// Takes rspecifiers. An aligned frame stands for the `subsampling` rows of features around it.
void AccumulateTreeStats(const TransitionModel& model, std::string_view features,
                         std::string_view alignments, int subsampling, TreeStats& stats);

}  // namespace jebena
