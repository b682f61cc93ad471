// The stream that all work is queued on, and its stream-ordered memory.
#pragma once

#include <optional>
#include <vector>

#include "cudamatrix/cuda/blas.h"
#include "cudamatrix/cuda/busy-clock.h"
#include "cudamatrix/cuda/graph-cache.h"
#include "cudamatrix/cuda/transfers.h"

namespace jebena::cuda {

class Stream {
 public:
  explicit Stream(int gpu);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] const Blas& blas() const { return blas_; }

  // What times each flush; usually null.
  void set_clock(BusyClock* clock) { clock_ = clock; }

  // Between these, commands are deferred, to go as one graph. They may nest.
  void BeginCapture() { ++capture_depth_; }
  void EndCapture();
  void Submit(Command command);

  // For anything that is not a command: launches what is deferred, and returns the bare stream. No
  // capture is ever open then.
  cudaStream_t Flushed();

  // These flush too.
  void Upload(Rows<std::byte> to, Rows<const std::byte> from, size_t width, size_t height);
  Backend::Arrival Download(Rows<const std::byte> from, size_t width, size_t height);

 private:
  friend class DeviceBuffer;

  void* Allocate(size_t bytes);
  cudaError_t AllocateFromPool(cudaMemPool_t pool, void** memory, size_t bytes);
  void Free(void* memory, size_t bytes);
  void Retire(void* memory, size_t bytes);
  void FreeRetired();
  void UploadTasks(std::span<Command> commands);
  // Returns the stream that it is on.
  cudaStream_t Launch(const Command& command);

  OwnedStream stream_;
  OwnedStream side_stream_ = MakeStream();  // For kernels that fork.
  Event forked_ = MakeEvent();
  Event joined_ = MakeEvent();
  Uploader uploader_{stream_.get()};
  Downloader downloader_{stream_.get()};
  std::optional<cudaMemPool_t> pool_;  // Virtual GPUs may have none.
  Blas blas_;
  GraphCache graphs_;
  BusyClock* clock_ = nullptr;
  int capture_depth_ = 0;
  std::vector<Command> deferred_;
  std::vector<void*> retired_;  // Memory that deferred commands may still use.
  size_t bytes_in_use_ = 0;
  std::span<std::byte> tasks_;  // On the GPU: those of the latest commands.
  std::vector<void*> addresses_;
};

class DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(Stream& stream, size_t bytes)
      : stream_(stream), bytes_(bytes), data_(stream.Allocate(bytes)) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() override { stream_.Free(data_, bytes_); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  Stream& stream_;
  size_t bytes_;
  void* data_;
};

inline void* AddressOfBuffer(const Buffer* buffer) {
  return buffer != nullptr ? static_cast<const DeviceBuffer*>(buffer)->data() : nullptr;
}

inline void* RawAddressOf(const CuSubMatrix& view) {
  return static_cast<std::byte*>(AddressOfBuffer(view.buffer())) +
         SizeOf(view.type()) * view.offset();
}
inline float* AddressOf(const CuSubMatrix& view) { return static_cast<float*>(RawAddressOf(view)); }

}  // namespace jebena::cuda
