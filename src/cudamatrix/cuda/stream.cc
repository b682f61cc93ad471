#include "cudamatrix/cuda/stream.h"

#include <algorithm>
#include <utility>

namespace jebena::cuda {

Stream::Stream(int gpu)
    : stream_(MakeStream()),
      blas_(stream_.get()),
      graphs_(stream_.get(), [this](const Command& command) { return Launch(command); }) {
  constexpr std::string_view kWhat = "find the memory pool";
  int has_pools = 0;
  Check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu), kWhat);
  if (has_pools != 0) Check(cudaDeviceGetDefaultMemPool(&pool_.emplace(), gpu), kWhat);
}

Stream::~Stream() {
  if (!tasks_.empty()) Free(tasks_.data(), tasks_.size());
  FreeRetired();
  CheckRelease(cudaStreamSynchronize(stream_.get()));
}

void Stream::EndCapture() {
  if (--capture_depth_ == 0) Flushed();
}

void Stream::Submit(Command command) {
  deferred_.push_back(std::move(command));
  if (capture_depth_ == 0) Flushed();
}

cudaStream_t Stream::Flushed() {
  constexpr size_t kFewestForGraph = 3;
  std::vector<Command> commands = std::exchange(deferred_, {});
  UploadTasks(commands);
  const bool is_timed = clock_ != nullptr && !commands.empty();
  if (is_timed) clock_->Mark(stream_.get());
  if (commands.size() >= kFewestForGraph) {
    graphs_.Run(commands);
  } else {
    for (const Command& command : commands) Launch(command);
  }
  if (is_timed) clock_->Mark(stream_.get());
  FreeRetired();
  return stream_.get();
}

// In one copy, which is queued after the kernels that read the tasks before.
void Stream::UploadTasks(std::span<Command> commands) {
  std::vector<gpu::TaskEntry> all;
  std::vector<std::pair<KernelCall*, size_t>> readers;
  for (Command& command : commands) {
    auto* call = std::get_if<KernelCall>(&command);
    if (call == nullptr || call->tasks.empty()) continue;
    readers.emplace_back(call, std::span(all).size_bytes());
    std::ranges::copy(std::exchange(call->tasks, {}), std::back_inserter(all));
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(all));
  if (bytes.empty()) return;
  if (bytes.size() > tasks_.size()) {
    constexpr size_t kLeastBytes = 256 << 10;
    const size_t size = std::max(2 * bytes.size(), kLeastBytes);
    const std::span<std::byte> old =
        std::exchange(tasks_, {static_cast<std::byte*>(Allocate(size)), size});
    if (!old.empty()) Retire(old.data(), old.size());
  }
  for (const auto& [call, offset] : readers) call->Append(tasks_.data() + offset);
  uploader_.Upload({tasks_.data(), bytes.size()}, {bytes.data(), bytes.size()}, bytes.size(), 1);
}

void Stream::Upload(Rows<std::byte> to, Rows<const std::byte> from, size_t width, size_t height) {
  Flushed();
  uploader_.Upload(to, from, width, height);
}

Backend::Arrival Stream::Download(Rows<const std::byte> from, size_t width, size_t height) {
  Flushed();
  return downloader_.Download(from, width, height);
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

void Stream::Retire(void* memory, size_t bytes) {
  bytes_in_use_ -= bytes;
  retired_.push_back(memory);
}

void Stream::Free(void* memory, size_t bytes) {
  Retire(memory, bytes);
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

cudaStream_t Stream::Launch(const Command& command) {
  constexpr std::string_view kWhat = "launch a kernel";
  if (const auto* gemm = std::get_if<ColumnMajorGemm>(&command)) {
    blas_.Launch(*gemm);
    return stream_.get();
  }
  if (const auto* library = std::get_if<LibraryCall>(&command)) {
    library->launch();
    return stream_.get();
  }
  const auto& call = std::get<KernelCall>(command);
  const bool forks = call.order == gpu::LaunchOrder::kFork;
  cudaStream_t stream = forks ? side_stream_.get() : stream_.get();
  if (forks) Check(cudaEventRecord(forked_.get(), stream_.get()), kWhat);
  if (call.order != gpu::LaunchOrder::kSerial)
    Check(cudaStreamWaitEvent(stream, (forks ? forked_ : joined_).get()), kWhat);
  const cudaKernelNodeParams parameters = call.Parameters(addresses_);
  Check(cudaLaunchKernel(parameters.func, parameters.gridDim, parameters.blockDim,
                         parameters.kernelParams, 0, stream),
        kWhat);
  if (forks) Check(cudaEventRecord(joined_.get(), stream), kWhat);
  return stream;
}

}  // namespace jebena::cuda
