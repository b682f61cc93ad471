// A launch as plain data, so that it can be deferred and compared with an earlier one.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <variant>
#include <vector>

#include "cudamatrix/cuda/column-major-gemm.h"
#include "cudamatrix/gpu/gpu-backend.h"

namespace jebena::cuda {

struct KernelCall {
  bool operator==(const KernelCall& other) const {
    return kernel == other.kernel && groups == other.groups && order == other.order &&
           arguments == other.arguments;
  }

  template <class T>
  void Append(T value) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    std::memcpy(&arguments.emplace_back(), &value, sizeof(T));
  }

  // CUDA takes the address of each argument, and only reads there. The result points into
  // `addresses`.
  [[nodiscard]] cudaKernelNodeParams Parameters(std::vector<void*>& addresses) const {
    addresses.clear();
    for (const uint64_t& argument : arguments)
      addresses.push_back(const_cast<uint64_t*>(&argument));
    return {.func = kernel,
            .gridDim = dim3(groups),
            .blockDim = dim3(gpu::kThreads),
            .kernelParams = addresses.data()};
  }

  cudaKernel_t kernel;
  int groups;
  gpu::LaunchOrder order = gpu::LaunchOrder::kSerial;
  std::vector<uint64_t> arguments;  // Each at the start of its word.
  // If there are any, the stream uploads them, and appends their address to the arguments.
  std::vector<gpu::TaskEntry> tasks;
};

// Of another library, which must allow a capture.
struct LibraryCall {
  bool operator==(const LibraryCall& other) const { return key == other.key; }

  std::vector<int64_t> key;  // All that it depends on.
  std::function<void()> launch;
};

using Command = std::variant<KernelCall, ColumnMajorGemm, LibraryCall>;

}  // namespace jebena::cuda
