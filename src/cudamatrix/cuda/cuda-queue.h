#pragma once

#include <memory>

#include "cudamatrix/gpu/queue.h"

namespace jebena::cuda {

// One stream on the card `index`. Memory is taken in the stream's order and only as it is needed,
// so several jobs can share a card. The queue must be used from the thread that made it.
std::unique_ptr<gpu::Queue> MakeQueue(int index);

}  // namespace jebena::cuda
