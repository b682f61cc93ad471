// The questions that a tree may ask about a neighbouring phone.
#pragma once

#include <vector>

#include "hmm/tree-stats.h"

namespace jebena {

using Question = std::vector<int>;  // The phones for which the answer is yes, sorted.

// Splits the phones into two groups that sound alike, and those again, down to single phones. Each
// group on the way is a question. Phone 0, beyond the utterance, goes with phone 1: silence.
std::vector<Question> ClusterPhones(const TreeStats& stats);

}  // namespace jebena
