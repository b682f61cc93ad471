#include "cudamatrix/cuda/cudnn/cudnn-convolution.h"

#include <algorithm>
#include <memory>

#include "base/integers.h"

namespace jebena::cuda {
namespace {

constexpr std::string_view kDescribe = "describe a convolution";
constexpr float kOne = 1;

struct Descriptors {
  TensorDescriptor x;
  TensorDescriptor y;
  Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> weights;
  Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> convolution;
  std::vector<int64_t> key;  // All that they were made from.
};

TensorDescriptor DescribeImages(const CuSubMatrix& matrix, int filters) {
  return DescribePacked(matrix.rows(), filters, matrix.cols() / filters, CUDNN_TENSOR_NHWC);
}

// Null if cuDNN has no such convolution.
std::shared_ptr<Descriptors> Describe(const op::ConvolutionShape& shape, const CuSubMatrix& x,
                                      const CuSubMatrix& y, Precision precision) {
  const int taps = Size(shape.offsets);
  const std::optional<int> spacing = shape.Spacing();
  if (!spacing) return nullptr;
  const int dilation = *spacing;
  const int padding = -shape.offsets.front();
  const int last_start = x.cols() / shape.filters_in - 1 + padding - shape.offsets.back();
  if (padding < 0 || shape.offsets.back() < 0 ||
      FloorDivide(last_start, shape.step) + 1 != y.cols() / shape.filters_out) {
    return nullptr;
  }

  Descriptors described{
      DescribeImages(x, shape.filters_in), DescribeImages(y, shape.filters_out),
      Create<decltype(Descriptors::weights)>(kDescribe, cudnnCreateFilterDescriptor),
      Create<decltype(Descriptors::convolution)>(kDescribe, cudnnCreateConvolutionDescriptor)};
  Check(cudnnSetFilter4dDescriptor(described.weights.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC,
                                   shape.filters_out, shape.filters_in, taps, 1),
        kDescribe);
  Check(cudnnSetConvolution2dDescriptor(described.convolution.get(), padding, 0, shape.step, 1,
                                        dilation, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
        kDescribe);
  // The default allows TF32.
  Check(cudnnSetConvolutionMathType(described.convolution.get(), precision == Precision::kFloat
                                                                     ? CUDNN_FMA_MATH
                                                                     : CUDNN_DEFAULT_MATH),
        kDescribe);
  described.key = {x.rows(),   x.cols(), y.cols(), shape.filters_in, shape.filters_out,
                   shape.step, taps,     padding,  dilation,         static_cast<int>(precision)};
  return std::make_shared<Descriptors>(std::move(described));
}

// A matrix without padding and on a 16-byte boundary: itself if it can be, and otherwise scratch.
CuSubMatrix Packed(Scratch& scratch, const CuSubMatrix& matrix) {
  const bool is_packed = matrix.stride() == matrix.cols() && matrix.offset() % 4 == 0;
  return is_packed ? matrix : scratch.Packed(matrix.rows(), matrix.cols());
}

bool IsRefusal(cudnnStatus_t status) {
  return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
}

// Both calls take their arguments in one order: two operands, the convolution, the result.
template <class Descriptor>
struct Operand {
  Descriptor descriptor;
  CuSubMatrix matrix;
};

// `start(result)` gives the result the values to which the call adds, or returns false to have it
// overwritten. The shared kernels overwrite those too, so even a late refusal can be left to them.
template <class A, class B, class C>
bool Call(Cudnn& cudnn, gpu::GpuBackend& backend, auto* ask_workspace, auto* call, auto algorithm,
          const std::shared_ptr<Descriptors>& described, const Operand<A>& first,
          const Operand<B>& second, const Operand<C>& result, const auto& start) {
  std::vector<int64_t> key = described->key;
  key.push_back(reinterpret_cast<intptr_t>(call));
  if (!cudnn.workspace_bytes().contains(key)) {
    size_t needed = 0;
    const cudnnStatus_t status =
        ask_workspace(cudnn.Started(), first.descriptor, second.descriptor,
                      described->convolution.get(), result.descriptor, algorithm, &needed);
    if (IsRefusal(status)) return false;
    Check(status, "plan a convolution");
    cudnn.workspace_bytes()[key] = needed;
  }
  const size_t bytes = cudnn.workspace_bytes()[key];
  Scratch scratch(backend);
  void* const workspace = AddressOfBuffer(scratch.Bytes(bytes));
  const CuSubMatrix a = Packed(scratch, first.matrix);
  const CuSubMatrix b = Packed(scratch, second.matrix);
  const CuSubMatrix c = Packed(scratch, result.matrix);
  backend.Run(op::Copy(a, first.matrix));
  backend.Run(op::Copy(b, second.matrix));
  const float keep = start(c) ? 1 : 0;
  const auto convolve = [=, handle = cudnn.Started(), from = AddressOf(a), with = AddressOf(b),
                         to = AddressOf(c)] {
    return call(handle, &kOne, first.descriptor, from, second.descriptor, with,
                described->convolution.get(), algorithm, workspace, bytes, &keep, result.descriptor,
                to);
  };

  key.push_back(keep != 0 ? 1 : 0);
  bool is_refused = false;
  backend.Tallied(
      "convolution", 0, BytesOf(a) + BytesOf(b) + BytesOf(c) * (keep != 0 ? 2 : 1), [&] {
        if (cudnn.accepted().contains(key)) {
          for (const void* memory : {RawAddressOf(a), RawAddressOf(b), RawAddressOf(c), workspace})
            key.push_back(reinterpret_cast<intptr_t>(memory));
          return cudnn.stream().Submit(
              LibraryCall{key, [convolve] { Check(convolve(), "convolve"); }});
        }
        cudnn.stream().Flushed();
        const cudnnStatus_t outcome = convolve();
        is_refused = IsRefusal(outcome);
        if (is_refused) return;
        Check(outcome, "convolve");
        cudnn.accepted().insert(key);
      });
  if (is_refused) return false;
  backend.Run(op::Copy(result.matrix, c));
  return true;
}

using Tensor = Operand<cudnnTensorDescriptor_t>;
using Filter = Operand<cudnnFilterDescriptor_t>;

bool Run(Cudnn& cudnn, const op::Convolve& op, gpu::GpuBackend& backend) {
  const std::shared_ptr<Descriptors> of = Describe(op.shape, op.x, op.out, op.precision);
  const auto start = [&](const CuSubMatrix& out) {
    const int filters = op.shape.filters_out;
    const CuSubMatrix pixels(out.buffer(), out.offset(), op.out.rows() * (op.out.cols() / filters),
                             filters, filters);
    backend.Run(op.bias.empty() ? op::Copy(out, op.out) : op::Fill(pixels, op.bias));
    return true;
  };
  return of &&
         Call(cudnn, backend, cudnnGetConvolutionForwardWorkspaceSize, cudnnConvolutionForward,
              CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, of, Tensor{of->x.get(), op.x},
              Filter{of->weights.get(), op.weights}, Tensor{of->y.get(), op.out}, start);
}

bool Run(Cudnn& cudnn, const op::ConvolveBackward& op, gpu::GpuBackend& backend) {
  const std::shared_ptr<Descriptors> of = Describe(op.shape, op.out, op.y_deriv, op.precision);
  const auto start = [&](const CuSubMatrix& out) {
    if (op.mode == WriteMode::kAccumulate) backend.Run(op::Copy(out, op.out));
    return op.mode == WriteMode::kAccumulate;
  };
  return of && Call(cudnn, backend, cudnnGetConvolutionBackwardDataWorkspaceSize,
                    cudnnConvolutionBackwardData, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, of,
                    Filter{of->weights.get(), op.weights}, Tensor{of->y.get(), op.y_deriv},
                    Tensor{of->x.get(), op.out}, start);
}

}  // namespace

bool ConvolveByCudnn(Cudnn& cudnn, const op::Fused& operation, gpu::GpuBackend& backend) {
  return std::visit(
      [&](const auto& op) {
        if constexpr (requires { Run(cudnn, op, backend); }) return Run(cudnn, op, backend);
        return false;
      },
      operation);
}

}  // namespace jebena::cuda
