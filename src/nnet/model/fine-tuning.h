// A trained network on its way through a further training, and back into the form that it came in.
#pragma once

#include <string_view>

#include "nnet/network/network.h"

namespace jebena {

// The output less that of a frozen copy of the network as it was. Its objective is quadratic.
inline constexpr std::string_view kDistillationOutput = "output-distill";

// Only `output` stays. Batch-norm keeps its statistics, and nothing is random. Nothing pulls at the
// weights but the gradient, whose steps are sized by each layer's weights: so it does not matter
// what a publisher has merged into a layer, or how far L2 has shrunk it.
Network ForFineTuning(Network network);

// Adds kDistillationOutput.
Network WithTeacher(Network student);

// `original`, with its parameters moved that fraction of the way to those of the same names in
// `tuned`. Components that `tuned` lacks stay as they are.
Network Interpolated(Network original, Network tuned, float weight);

}  // namespace jebena
