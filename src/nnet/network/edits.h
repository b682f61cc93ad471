// Edits of a network, written like config statements: `set-learning-rate name=* learning-rate=0.1`.
#pragma once

#include <string_view>

#include "nnet/network/network.h"

namespace jebena {

// One edit per line.
void ApplyEditFile(Network& network, std::string_view name);

// Edits between semicolons.
void ApplyEdits(Network& network, std::string_view edits);

// Of all components that have one, unless they are in test mode.
void SetDropoutProportion(Network& network, float proportion);

}  // namespace jebena
