// Spreads the jobs of a machine over its GPUs. Free memory alone cannot do that, since jobs that
// start together all see the same, so each job also locks a numbered slot of its GPU.
#pragma once

#include <optional>
#include <span>

#include "cudamatrix/device/families.h"

namespace jebena {

// Takes, until the process ends, the candidate with the most free memory for each job. Nothing if
// other jobs hold them all.
std::optional<int> TakeGpu(const DeviceFamily& family, std::span<const int> candidates);

}  // namespace jebena
