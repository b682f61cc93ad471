#pragma once

#include <cstdint>
#include <string>

#include "io/input.h"

namespace jebena {

// Appends the next `limit` bytes of `input`, or all that are left, and returns their number. Memory
// grows with the data that is there, so `limit` may be a header's claim.
int64_t AppendBytes(Input& input, int64_t limit, std::string& bytes);

}  // namespace jebena
