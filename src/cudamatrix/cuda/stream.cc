#include "cudamatrix/cuda/stream.h"

#include <utility>

namespace jebena::cuda {

Stream::Stream(int gpu)
    : stream_(MakeStream()),
      blas_(stream_.get()),
      graphs_(stream_.get(), [this](const Command& command) { Launch(command); }) {
  constexpr std::string_view kWhat = "find the memory pool";
  int has_pools = 0;
  Check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu), kWhat);
  if (has_pools != 0) Check(cudaDeviceGetDefaultMemPool(&pool_.emplace(), gpu), kWhat);
}

Stream::~Stream() {
  FreeRetired();
  CheckRelease(cudaStreamSynchronize(stream_.get()));
}

void Stream::EndCapture() {
  if (--capture_depth_ == 0) Flushed();
}

void Stream::Submit(Command command) {
  capture_depth_ > 0 ? deferred_.push_back(std::move(command)) : Launch(command);
}

cudaStream_t Stream::Flushed() {
  constexpr size_t kFewestForGraph = 4;
  const std::vector<Command> commands = std::exchange(deferred_, {});
  if (commands.size() >= kFewestForGraph) {
    graphs_.Run(commands);
  } else {
    for (const Command& command : commands) Launch(command);
  }
  FreeRetired();
  return stream_.get();
}

void* Stream::Allocate(size_t bytes) {
  void* memory = nullptr;
  Check(pool_ ? AllocateFromPool(*pool_, &memory, bytes) : cudaMalloc(&memory, bytes),
        fmt::format("allocate {} MiB beside the {} MiB in use", bytes >> 20, bytes_in_use_ >> 20));
  bytes_in_use_ += bytes;
  return memory;
}

cudaError_t Stream::AllocateFromPool(cudaMemPool_t pool, void** memory, size_t bytes) {
  // At every wait the pool gives back what it has beyond this threshold. With the default of 0,
  // each new plan would map memory anew; with no limit, other jobs would never get any back.
  constexpr uint64_t kSpareBytes = 64 << 20;
  uint64_t threshold = bytes_in_use_ + bytes + kSpareBytes;
  Check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "set up the memory pool");
  return cudaMallocFromPoolAsync(memory, bytes, pool, stream_.get());
}

void Stream::Free(void* memory, size_t bytes) {
  bytes_in_use_ -= bytes;
  retired_.push_back(memory);
  if (deferred_.empty()) FreeRetired();
}

void Stream::FreeRetired() {
  // cudaFree may wait for the work that uses the memory, but need not.
  if (!pool_ && !retired_.empty()) CheckRelease(cudaStreamSynchronize(stream_.get()));
  for (void* memory : retired_) {
    CheckRelease(pool_ ? cudaFreeAsync(memory, stream_.get()) : cudaFree(memory));
  }
  retired_.clear();
}

void Stream::Launch(const Command& command) {
  if (const auto* gemm = std::get_if<ColumnMajorGemm>(&command)) {
    return blas_.Launch(*gemm);
  }
  const cudaKernelNodeParams call = std::get<KernelCall>(command).Parameters(addresses_);
  Check(
      cudaLaunchKernel(call.func, call.gridDim, call.blockDim, call.kernelParams, 0, stream_.get()),
      "launch a kernel");
}

}  // namespace jebena::cuda
