// The statuses and handles of NVIDIA's libraries, as errors and owners.
#pragma once

#include <cuda_runtime_api.h>

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "base/log.h"

namespace jebena::cuda {

// Says what a failure means. Each library specialises it for its own kind of status.
template <class Status>
std::string Explain(Status status);

template <>
inline std::string Explain(cudaError_t status) {
  const bool lacks_code =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
      status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
  if (!lacks_code) return cudaGetErrorString(status);
  return fmt::format(
      "this build has no machine code for the GPU, and the driver cannot compile its PTX ({}); "
      "update the driver, or add the GPU to JEBENA_CUDA_ARCHITECTURES",
      cudaGetErrorString(status));
}

// Success is 0 in every library.
template <class Status>
void Check(Status status, std::string_view what) {
  if (status != Status{}) throw Error("CUDA: cannot {}: {}", what, Explain(status));
}

// For destructors. After one error a GPU fails every call, and only the first is worth telling.
template <class Status>
void CheckRelease(Status status) {
  if (status == Status{} || std::uncaught_exceptions() > 0) return;
  Warn("CUDA: cannot clean up: {}", Explain(status));
}

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { CheckRelease(kRelease(handle)); }
};
template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

// Owns what `create(&handle, arguments...)` makes.
template <class Owner, class Function, class... Arguments>
Owner Create(std::string_view what, Function create, Arguments... arguments) {
  typename Owner::pointer handle = nullptr;
  Check(create(&handle, arguments...), what);
  return Owner(handle);
}

using Event = Owned<cudaEvent_t, cudaEventDestroy>;
inline Event MakeEvent() {
  return Create<Event>("make an event", cudaEventCreateWithFlags, cudaEventDisableTiming);
}

// It does not wait for the legacy stream, which could not be captured.
using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
inline OwnedStream MakeStream() {
  return Create<OwnedStream>("make a stream", cudaStreamCreateWithFlags, cudaStreamNonBlocking);
}

// For what lasts as long as the queue: releasing either kind may wait for the device.
using FixedMemory = Owned<void*, cudaFree>;
inline FixedMemory MakeFixedMemory(size_t bytes) {
  return Create<FixedMemory>("allocate working memory",
                             [&](void** memory) { return cudaMalloc(memory, bytes); });
}
using PinnedMemory = Owned<void*, cudaFreeHost>;
inline PinnedMemory MakePinnedMemory(size_t bytes) {
  return Create<PinnedMemory>("pin host memory",
                              [&](void** memory) { return cudaMallocHost(memory, bytes); });
}

}  // namespace jebena::cuda
