// What every user of cuDNN shares. Only builds that have the library compile this folder.
#pragma once

#include <cudnn.h>

#include <map>
#include <set>

#include "cudamatrix/cuda/stream.h"
#include "cudamatrix/scratch.h"

namespace jebena::cuda {

template <>
inline std::string Explain(cudnnStatus_t status) {
  return fmt::format("cuDNN: {}", cudnnGetErrorString(status));
}

class Cudnn {
 public:
  explicit Cudnn(Stream& stream) : stream_(stream) {}

  [[nodiscard]] Stream& stream() const { return stream_; }

  // Ask for it anew for each call, which then comes after all that was submitted.
  cudnnHandle_t Handle() {
    stream_.Flushed();
    return Started();
  }

  // The kinds of call that have been made before, and so will not be refused within a graph.
  [[nodiscard]] std::set<std::vector<int64_t>>& accepted() { return accepted_; }

  // By the kind of call. cuDNN plans the whole call to answer that.
  [[nodiscard]] std::map<std::vector<int64_t>, size_t>& workspace_bytes() {
    return workspace_bytes_;
  }

  // The library takes long to start, so it does that only now.
  cudnnHandle_t Started() {
    if (!handle_) {
      cudaStream_t stream = stream_.Flushed();
      handle_ = Create<decltype(handle_)>("start cuDNN", cudnnCreate);
      Check(cudnnSetStream(handle_.get(), stream), "start cuDNN");
    }
    return handle_.get();
  }

 private:
  Stream& stream_;
  Owned<cudnnHandle_t, cudnnDestroy> handle_;
  std::set<std::vector<int64_t>> accepted_;
  std::map<std::vector<int64_t>, size_t> workspace_bytes_;
};

using TensorDescriptor = Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;

// Images that are one pixel wide, without padding; by default, a matrix.
inline TensorDescriptor DescribePacked(int count, int channels, int height = 1,
                                       cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW) {
  constexpr std::string_view kWhat = "describe a tensor";
  auto tensor = Create<TensorDescriptor>(kWhat, cudnnCreateTensorDescriptor);
  Check(cudnnSetTensor4dDescriptor(tensor.get(), format, CUDNN_DATA_FLOAT, count, channels, height,
                                   1),
        kWhat);
  return tensor;
}

}  // namespace jebena::cuda
