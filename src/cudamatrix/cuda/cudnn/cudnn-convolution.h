// Convolution by cuDNN. A matrix is a batch of images that are one pixel wide, with the filters as
// channels: NHWC. The algorithms are fixed, and are ones whose results repeat.
#pragma once

#include "cudamatrix/cuda/cudnn/cudnn-api.h"

namespace jebena::cuda {

// False, with nothing done, for any other operation, and for a convolution that cuDNN cannot do:
// its offsets must be evenly spaced, and its padding the same at both ends.
bool ConvolveByCudnn(Cudnn& cudnn, const op::Fused& operation, gpu::GpuBackend& backend);

}  // namespace jebena::cuda
