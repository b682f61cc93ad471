#pragma once

#include "base/error.h"
#include "matrix/matrix.h"

namespace jebena {

// Throws an ItemError for features that nothing can be computed from: those without frames, and
// those with a NaN or infinity, which would spread to their neighbours or to a whole speaker.
inline void RequireUsable(const Matrix& features) {
  if (features.empty()) throw ItemError("the features have no frames");
  RequireFinite(features);
}

}  // namespace jebena
