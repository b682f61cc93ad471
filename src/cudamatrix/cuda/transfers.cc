#include "cudamatrix/cuda/transfers.h"

#include <algorithm>
#include <bit>

#include "base/integers.h"

namespace jebena::cuda {

void Uploader::Upload(Rows<std::byte> to, Rows<const std::byte> from, size_t width, size_t height) {
  const size_t piece_width = std::min(width, kAreaBytes);
  const size_t piece_height = kAreaBytes / piece_width;
  for (size_t row = 0; row < height; row += piece_height) {
    for (size_t col = 0; col < width; col += piece_width) {
      UploadPiece({to.data + row * to.pitch + col, to.pitch},
                  {from.data + row * from.pitch + col, from.pitch},
                  std::min(piece_width, width - col), std::min(piece_height, height - row));
    }
  }
}

void Uploader::UploadPiece(Rows<std::byte> to, Rows<const std::byte> from, size_t width,
                           size_t height) {
  constexpr size_t kAlignment = 256;
  const size_t bytes = width * height;
  if (used_ + bytes > kAreaBytes) {
    Check(cudaEventRecord(areas_[0].emptied.get(), work_stream_), "upload");
    std::swap(areas_[0], areas_[1]);
    used_ = 0;
    // This waits only if the host is a whole area ahead of the GPU.
    Check(cudaEventSynchronize(areas_[0].emptied.get()), "upload");
  }
  std::byte* host = static_cast<std::byte*>(areas_[0].host.get()) + used_;
  std::byte* gpu = static_cast<std::byte*>(areas_[0].gpu.get()) + used_;
  used_ += RoundUp(bytes, kAlignment);
  for (size_t row = 0; row < height; ++row) {
    std::copy_n(from.data + row * from.pitch, width, host + row * width);
  }
  Check(cudaMemcpyAsync(gpu, host, bytes, cudaMemcpyHostToDevice, copy_stream_.get()), "upload");
  Check(cudaEventRecord(arrived_.get(), copy_stream_.get()), "upload");
  Check(cudaStreamWaitEvent(work_stream_, arrived_.get()), "upload");
  Check(cudaMemcpy2DAsync(to.data, to.pitch, gpu, width, width, height, cudaMemcpyDeviceToDevice,
                          work_stream_),
        "upload");
}

Backend::Arrival Downloader::Download(Rows<const std::byte> from, size_t width, size_t height) {
  const std::shared_ptr<PinnedBuffer> buffer = UnusedBuffer(width * height);
  Check(cudaMemcpy2DAsync(buffer->host.get(), width, from.data, from.pitch, width, height,
                          cudaMemcpyDeviceToHost, stream_),
        "download");
  Check(cudaEventRecord(buffer->arrived.get(), stream_), "download");
  return [buffer](std::span<float> values) {
    Check(cudaEventSynchronize(buffer->arrived.get()), "finish its work");
    std::copy_n(static_cast<const float*>(buffer->host.get()), values.size(), values.begin());
  };
}

std::shared_ptr<Downloader::PinnedBuffer> Downloader::UnusedBuffer(size_t bytes) {
  for (const std::shared_ptr<PinnedBuffer>& buffer : buffers_) {
    if (buffer->bytes == std::bit_ceil(bytes) && buffer.use_count() == 1) return buffer;
  }
  return buffers_.emplace_back(std::make_shared<PinnedBuffer>(PinnedBuffer{std::bit_ceil(bytes)}));
}

}  // namespace jebena::cuda
