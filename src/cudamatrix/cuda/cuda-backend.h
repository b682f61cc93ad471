#pragma once

#include <memory>

#include "cudamatrix/gpu/gpu-backend.h"
#include "cudamatrix/plug-in.h"

namespace jebena::cuda {

class Stream;

// One stream on a GPU. Memory is taken in the stream's order and only as it is needed, so several
// jobs can share a GPU. It must be used from the thread that made it.
std::unique_ptr<Backend> MakeBackend(int gpu, const CudaOptions& options);

// Of such a back end.
Stream& StreamOf(Backend& backend);

}  // namespace jebena::cuda
