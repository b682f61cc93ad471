// The questions that a tree may ask about a neighbouring phone.
#pragma once

#include <vector>

#include "hmm/flat-start.h"
#include "hmm/tree-stats.h"

namespace jebena {

using Question = std::vector<int>;  // The phones for which the answer is yes, sorted.

// Splits the sets into two groups that sound alike, and those again, down to single sets. Each
// group on the way is a question. Phone 0, beyond the utterance, goes with the first set: silence.
std::vector<Question> ClusterPhones(const TreeStats& stats, const PhoneSets& sets);

}  // namespace jebena
