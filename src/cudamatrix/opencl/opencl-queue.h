#pragma once

#include <memory>

#include "cudamatrix/gpu/queue.h"
#include "cudamatrix/opencl/opencl-api.h"

namespace jebena::opencl {

// Builds the kernels for the device. GEMMs go to CLBlast.
std::unique_ptr<gpu::Queue> MakeQueue(const cl::Device& device);

}  // namespace jebena::opencl
