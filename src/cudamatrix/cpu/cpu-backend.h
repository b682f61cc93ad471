#pragma once

#include <memory>

#include "cudamatrix/plug-in.h"

namespace jebena {

// With 0 threads it uses every core.
std::unique_ptr<Backend> MakeCpuBackend(int num_threads);

DeviceInfo DescribeCpu();

}  // namespace jebena
