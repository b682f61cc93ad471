#pragma once

#include <memory>

#include "cudamatrix/backend.h"
#include "cudamatrix/gpu/queue.h"

namespace jebena {

// The back end that runs the shared kernels on a CUDA or OpenCL queue.
std::unique_ptr<Backend> MakeGpuBackend(std::unique_ptr<gpu::Queue> queue);

}  // namespace jebena
