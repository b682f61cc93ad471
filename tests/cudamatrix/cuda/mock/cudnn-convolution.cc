// cuDNN's convolutions, from their definition. The descriptors are the real library's.
#include <array>
#include <vector>

#include "cudamatrix/cuda/mock/cudnn-handle.h"

// The names are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

namespace {

constexpr size_t kWorkspaceBytes = 1000;

// Of the input, the filters or the output, in the order N, C, H, W.
struct Layout {
  std::array<int, 4> dims{};
  std::array<int, 4> strides{};

  [[nodiscard]] size_t size() const { return size_t{1} * dims[0] * strides[0]; }
  [[nodiscard]] int At(int n, int c, int h) const {
    return n * strides[0] + c * strides[1] + h * strides[2];
  }
};

Layout LayoutOf(cudnnTensorDescriptor_t tensor) {
  Layout layout;
  cudnnDataType_t type{};
  int rank = 0;
  cudnnGetTensorNdDescriptor(tensor, 4, &type, &rank, layout.dims.data(), layout.strides.data());
  return layout;
}

Layout LayoutOf(cudnnFilterDescriptor_t filter) {
  Layout layout;
  cudnnDataType_t type{};
  cudnnTensorFormat_t format{};
  int rank = 0;
  cudnnGetFilterNdDescriptor(filter, 4, &type, &format, &rank, layout.dims.data());
  const auto [k, c, h, w] = layout.dims;
  Demand(format == CUDNN_TENSOR_NHWC && w == 1, "the mock takes NHWC filters of width 1");
  layout.strides = {c * h, 1, c, c};
  return layout;
}

struct Problem {
  cudnnTensorDescriptor_t x;
  cudnnFilterDescriptor_t w;
  cudnnTensorDescriptor_t y;
  cudnnConvolutionDescriptor_t convolution;
  std::array<const void*, 3> data;  // Of x, w and y.
  int result;                       // Which of those is written.
  bool is_wrong;
};

void Convolve(cudnnHandle_t handle, const Problem& problem, const void* alpha, const void* beta,
              void* workspace, size_t bytes) {
  const std::array layouts = {LayoutOf(problem.x), LayoutOf(problem.w), LayoutOf(problem.y)};
  std::array<int, 4> wanted{};
  cudnnGetConvolutionNdForwardOutputDim(problem.convolution, problem.x, problem.w, 4,
                                        wanted.data());
  Demand(wanted == layouts[2].dims, "the output must have the size that cuDNN works out");
  Demand(bytes >= kWorkspaceBytes, "the workspace must be large enough");
  std::array<int, 2> padding{};
  std::array<int, 2> step{};
  std::array<int, 2> dilation{};
  int rank = 0;
  cudnnConvolutionMode_t mode{};
  cudnnDataType_t type{};
  cudnnGetConvolutionNdDescriptor(problem.convolution, 2, &rank, padding.data(), step.data(),
                                  dilation.data(), &mode, &type);
  Demand(mode == CUDNN_CROSS_CORRELATION, "the mock does not flip filters");

  const auto run = [=, scale = *static_cast<const float*>(alpha),
                    keep = *static_cast<const float*>(beta)] {
    const auto& [x, w, y] = layouts;
    const int out = problem.result;
    const auto value = [&](int which, int at) {
      return static_cast<const float*>(problem.data[which])[at];
    };
    std::vector<double> sums(layouts[out].size());
    for (int i = 0; i < y.dims[0] * y.dims[1] * y.dims[2]; ++i) {
      const int n = i / (y.dims[1] * y.dims[2]);
      const int k = i / y.dims[2] % y.dims[1];
      const int h = i % y.dims[2];
      for (int tap = 0; tap < w.dims[2]; ++tap) {
        const int source = h * step[0] - padding[0] + tap * dilation[0];
        for (int c = 0; source >= 0 && source < x.dims[2] && c < x.dims[1]; ++c) {
          const std::array at = {x.At(n, c, source), w.At(k, c, tap), y.At(n, k, h)};
          sums[at[out]] += double{value((out + 1) % 3, at[(out + 1) % 3])} *
                           value((out + 2) % 3, at[(out + 2) % 3]);
        }
      }
    }
    auto* result = static_cast<float*>(const_cast<void*>(problem.data[out]));
    for (size_t i = 0; i < sums.size(); ++i)
      result[i] = static_cast<float>(scale * sums[i]) + (keep == 0 ? 0 : keep * result[i]);
    if (problem.is_wrong) Spoil(*result);
  };
  Work work{run, {OnGpu(workspace, bytes)}};
  for (int i = 0; i < 3; ++i)
    work.memory.push_back(OnGpu(problem.data[i], sizeof(float) * layouts[i].size()));
  work.is_launch = true;
  Submit(handle->stream, work);
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, cudnnTensorDescriptor_t,
                                                      cudnnFilterDescriptor_t,
                                                      cudnnConvolutionDescriptor_t,
                                                      cudnnTensorDescriptor_t,
                                                      cudnnConvolutionFwdAlgo_t, size_t* bytes) {
  return Call(__func__, [&] { *bytes = kWorkspaceBytes; });
}
cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t, cudnnFilterDescriptor_t, cudnnTensorDescriptor_t, cudnnConvolutionDescriptor_t,
    cudnnTensorDescriptor_t, cudnnConvolutionBwdDataAlgo_t, size_t* bytes) {
  return Call(__func__, [&] { *bytes = kWorkspaceBytes; });
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t of_x, const void* x,
                                      cudnnFilterDescriptor_t of_w, const void* w,
                                      cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t, void* workspace, size_t bytes,
                                      const void* beta, cudnnTensorDescriptor_t of_y, void* y) {
  return CallAnyTime(__func__, [&] {
    Convolve(handle,
             {of_x, of_w, of_y, convolution, {x, w, y}, 2, IsWrong("cudnnConvolutionForward")},
             alpha, beta, workspace, bytes);
  });
}
cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha,
                                           cudnnFilterDescriptor_t of_w, const void* w,
                                           cudnnTensorDescriptor_t of_y, const void* y,
                                           cudnnConvolutionDescriptor_t convolution,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           size_t bytes, const void* beta,
                                           cudnnTensorDescriptor_t of_x, void* x) {
  return CallAnyTime(__func__, [&] {
    Demand(algorithm != CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, "the algorithm must repeat its results");
    Convolve(handle,
             {of_x, of_w, of_y, convolution, {x, w, y}, 0, IsWrong("cudnnConvolutionBackwardData")},
             alpha, beta, workspace, bytes);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
