#pragma once

#include <memory>

#include "cudamatrix/gpu/gpu-backend.h"
#include "cudamatrix/opencl/opencl-api.h"

namespace jebena::opencl {

// Builds the kernels for the device. GEMMs go to CLBlast.
std::unique_ptr<Backend> MakeBackend(const cl::Device& device);

}  // namespace jebena::opencl
