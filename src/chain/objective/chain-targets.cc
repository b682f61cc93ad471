#include "chain/objective/chain-targets.h"

namespace jebena {

ChainTargets::ChainTargets(std::span<const ChainOutput> outputs) : numerator(outputs) {
  for (const ChainOutput& output : outputs) {
    const Supervision& supervision = output.supervision;
    end_to_end |= supervision.end_to_end;
    for (int sequence = 0; sequence < supervision.sequences; ++sequence) {
      for (int t = 0; t < supervision.frames; ++t) {
        index_of_frame.push_back(Size(indexes) + t * supervision.sequences + sequence);
      }
      frame_starts.push_back(Size(index_of_frame));
      sequence_weights.push_back(supervision.weight);
    }
    indexes.insert(indexes.end(), output.indexes.begin(), output.indexes.end());
    deriv_weights.insert(deriv_weights.end(), output.deriv_weights.begin(),
                         output.deriv_weights.end());
    deriv_weights.resize(indexes.size(), 1);
  }
}

}  // namespace jebena
