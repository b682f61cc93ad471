#pragma once

#include <memory>

#include "cudamatrix/plug-in.h"

namespace jebena {

// Emulated ones round as the native ones do, on any processor, and are slower than float.
enum class Bfloat16Gemm { kNative, kEmulated };

// With 0 threads it uses every core.
std::unique_ptr<Backend> MakeCpuBackend(int num_threads,
                                        Bfloat16Gemm bfloat16 = Bfloat16Gemm::kNative);

DeviceInfo DescribeCpu();

}  // namespace jebena
