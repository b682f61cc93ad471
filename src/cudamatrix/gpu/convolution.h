// The gradient of a convolution's filters, as one long GEMM. Their matrix is small and the sum is
// over all rows and heights, which cuDNN's repeatable algorithm gives to a handful of groups.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::AddConvolutionGradient& op);

}  // namespace jebena::gpu
