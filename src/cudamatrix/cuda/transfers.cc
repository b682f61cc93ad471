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
  cudaStream_t work_stream = stream_.Flushed();
  const size_t bytes = width * height;
  if (used_ + bytes > kAreaBytes) {
    Check(cudaEventRecord(areas_[0].emptied.get(), work_stream), "upload");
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
  Check(cudaStreamWaitEvent(work_stream, arrived_.get()), "upload");
  Check(cudaMemcpy2DAsync(to.data, to.pitch, gpu, width, width, height, cudaMemcpyDeviceToDevice,
                          work_stream),
        "upload");
}

Future<std::vector<float>> Downloader::Download(const float* from, size_t count) {
  const size_t bytes = sizeof(float) * count;
  const std::shared_ptr<PinnedBuffer> buffer = UnusedBuffer(std::bit_ceil(bytes));
  cudaStream_t stream = stream_.Flushed();
  Check(cudaMemcpyAsync(buffer->host.get(), from, bytes, cudaMemcpyDeviceToHost, stream),
        "download");
  Check(cudaEventRecord(buffer->arrived.get(), stream), "download");
  return [buffer, count] {
    Check(cudaEventSynchronize(buffer->arrived.get()), "finish its work");
    const auto* values = static_cast<const float*>(buffer->host.get());
    return std::vector<float>(values, values + count);
  };
}

std::shared_ptr<Downloader::PinnedBuffer> Downloader::UnusedBuffer(size_t bytes) {
  for (const std::shared_ptr<PinnedBuffer>& buffer : buffers_) {
    if (buffer->bytes == bytes && buffer.use_count() == 1) return buffer;
  }
  return buffers_.emplace_back(std::make_shared<PinnedBuffer>(PinnedBuffer{bytes}));
}

}  // namespace jebena::cuda
