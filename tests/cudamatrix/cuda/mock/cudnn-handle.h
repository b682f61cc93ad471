#pragma once

#include <cudnn.h>

#include "cudamatrix/cuda/mock/gpu.h"

struct cudnnContext {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  cudaStream_t stream = nullptr;
};
