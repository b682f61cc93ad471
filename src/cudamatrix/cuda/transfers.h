// Copies between host and GPU that do not wait for the GPU's work.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "cudamatrix/backend.h"
#include "cudamatrix/cuda/cuda-api.h"

namespace jebena::cuda {

// Some rows of bytes, `pitch` apart.
template <class Byte>
struct Rows {
  Byte* data;
  size_t pitch;
};

// The destination of an upload is usually still in use by queued work. So the bytes go through
// pinned memory into a staging area on the GPU, on a stream of their own, while that work runs;
// only the short copy from there is on the work stream. Two such areas are filled in alternation.
class Uploader {
 public:
  explicit Uploader(cudaStream_t stream) : work_stream_(stream) {}

  // `from` is free again on return.
  void Upload(Rows<std::byte> to, Rows<const std::byte> from, size_t width, size_t height);

 private:
  static constexpr size_t kAreaBytes = 16 << 20;  // Two large minibatches.

  struct Area {
    PinnedMemory host = MakePinnedMemory(kAreaBytes);
    FixedMemory gpu = MakeFixedMemory(kAreaBytes);
    Event emptied = MakeEvent();
  };

  // It must fit into one area.
  void UploadPiece(Rows<std::byte> to, Rows<const std::byte> from, size_t width, size_t height);

  cudaStream_t work_stream_;
  OwnedStream copy_stream_ = MakeStream();
  Event arrived_ = MakeEvent();
  std::array<Area, 2> areas_;  // The first is being filled.
  size_t used_ = 0;
};

class Downloader {
 public:
  explicit Downloader(cudaStream_t stream) : stream_(stream) {}

  Backend::Arrival Download(Rows<const std::byte> from, size_t width, size_t height);

 private:
  struct PinnedBuffer {
    size_t bytes;
    PinnedMemory host = MakePinnedMemory(bytes);
    Event arrived = MakeEvent();
  };

  // They are reused and never released, because pinning is slow and unpinning waits for the GPU.
  std::shared_ptr<PinnedBuffer> UnusedBuffer(size_t bytes);

  cudaStream_t stream_;
  std::vector<std::shared_ptr<PinnedBuffer>> buffers_;
};

}  // namespace jebena::cuda
