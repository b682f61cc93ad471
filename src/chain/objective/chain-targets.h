// All that a minibatch says about one chain output, whatever the lengths of its sequences.
#pragma once

#include <vector>

#include "chain/examples/chain-example.h"
#include "chain/objective/numerator.h"

namespace jebena {

// Such inputs carry data for other programs than the network.
inline bool IsHidden(const ExampleIo& io) { return io.name.starts_with("__"); }

struct ChainTargets {
  // Takes an example's outputs of one name.
  explicit ChainTargets(std::span<const ChainOutput> outputs);

  [[nodiscard]] int sequences() const { return Size(sequence_weights); }

  NumeratorGraph numerator;
  bool end_to_end = false;

  // Those of the outputs, one after another.
  std::vector<Index> indexes;
  Vector deriv_weights;

  // Frames run through one sequence after another.
  std::vector<int> frame_starts = {0};
  std::vector<int> index_of_frame;
  std::vector<float> sequence_weights;
};

}  // namespace jebena
