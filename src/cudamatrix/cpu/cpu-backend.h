#pragma once

#include <memory>

#include "cudamatrix/backend.h"

namespace jebena {

// With 0 threads it uses every core.
std::unique_ptr<Backend> MakeCpuBackend(int num_threads);

}  // namespace jebena
