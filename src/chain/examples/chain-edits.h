// The changes that copying can make to a chain example.
#pragma once

#include <string>

#include "chain/examples/chain-example.h"

namespace jebena {

// These throw if there is no output named `output`, if the weight would not be positive, or if the
// new name is taken.
void ScaleOutput(ChainExample& example, float factor);
void RenameOutput(ChainExample& example, const std::string& name);

// Adds `shift` to t in all inputs but `ivector`, and the nearest multiple of their step to outputs.
void ShiftTimes(ChainExample& example, int shift);

}  // namespace jebena
