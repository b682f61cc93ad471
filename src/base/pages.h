#pragma once

#include <span>

namespace jebena {

// Values on the heap become zeros, which take no memory until they are written again.
void ZeroAndRelease(std::span<float> values);

}  // namespace jebena
