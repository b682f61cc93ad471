#include "cudamatrix/cuda/cudnn/cudnn-convolution.h"

#include <algorithm>
#include <optional>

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
};

TensorDescriptor DescribeImages(const CuSubMatrix& matrix, int filters) {
  return DescribePacked(matrix.rows(), filters, matrix.cols() / filters, CUDNN_TENSOR_NHWC);
}

std::optional<Descriptors> Describe(const op::ConvolutionShape& shape, const CuSubMatrix& x,
                                    const CuSubMatrix& y, Precision precision) {
  const int taps = Size(shape.offsets);
  const int dilation = taps > 1 ? shape.offsets[1] - shape.offsets[0] : 1;
  for (int k = 1; k < taps; ++k) {
    if (shape.offsets[k] - shape.offsets[k - 1] != dilation) return std::nullopt;
  }
  const int padding = -shape.offsets.front();
  const int last_start = x.cols() / shape.filters_in - 1 + padding - shape.offsets.back();
  if (padding < 0 || shape.offsets.back() < 0 ||
      FloorDivide(last_start, shape.step) + 1 != y.cols() / shape.filters_out) {
    return std::nullopt;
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
  return described;
}

// A matrix without padding and on a 16-byte boundary: itself if it can be, and otherwise scratch.
CuSubMatrix Packed(Scratch& scratch, const CuSubMatrix& matrix) {
  const bool is_packed = matrix.stride() == matrix.cols() && matrix.offset() % 4 == 0;
  return is_packed ? matrix : scratch.Packed(matrix.rows(), matrix.cols());
}

bool IsRefusal(cudnnStatus_t status) {
  return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
}

// The three calls take their arguments in one order: two operands, the convolution, the result.
template <class Descriptor>
struct Operand {
  Descriptor descriptor;
  CuSubMatrix matrix;
};

// `start(result)` gives the result the values to which the call adds, or returns false to have it
// overwritten. The shared kernels overwrite those too, so even a late refusal can be left to them.
template <class A, class B, class C>
bool Call(Cudnn& cudnn, Backend& backend, auto* ask_workspace, auto* call, auto algorithm,
          const Descriptors& described, const Operand<A>& first, const Operand<B>& second,
          const Operand<C>& result, const auto& start) {
  size_t bytes = 0;
  const cudnnStatus_t status =
      ask_workspace(cudnn.Handle(), first.descriptor, second.descriptor,
                    described.convolution.get(), result.descriptor, algorithm, &bytes);
  if (IsRefusal(status)) return false;
  Check(status, "plan a convolution");
  const DeviceBuffer workspace(cudnn.stream(), std::max<size_t>(bytes, 1));
  Scratch scratch(backend);
  const CuSubMatrix a = Packed(scratch, first.matrix);
  const CuSubMatrix b = Packed(scratch, second.matrix);
  const CuSubMatrix c = Packed(scratch, result.matrix);
  backend.Run(op::Copy(a, first.matrix));
  backend.Run(op::Copy(b, second.matrix));
  const float keep = start(c) ? 1 : 0;
  const cudnnStatus_t outcome =
      call(cudnn.Handle(), &kOne, first.descriptor, AddressOf(a), second.descriptor, AddressOf(b),
           described.convolution.get(), algorithm, workspace.data(), bytes, &keep,
           result.descriptor, AddressOf(c));
  if (IsRefusal(outcome)) return false;
  Check(outcome, "convolve");
  backend.Run(op::Copy(result.matrix, c));
  return true;
}

using Tensor = Operand<cudnnTensorDescriptor_t>;
using Filter = Operand<cudnnFilterDescriptor_t>;

bool Run(Cudnn& cudnn, const op::Convolve& op, Backend& backend) {
  const std::optional<Descriptors> of = Describe(op.shape, op.x, op.out, op.precision);
  const auto start = [&](const CuSubMatrix& out) {
    const int filters = op.shape.filters_out;
    const CuSubMatrix pixels(out.buffer(), out.offset(), op.out.rows() * (op.out.cols() / filters),
                             filters, filters);
    backend.Run(op.bias.empty() ? op::Copy(out, op.out) : op::Fill(pixels, op.bias));
    return true;
  };
  return of &&
         Call(cudnn, backend, cudnnGetConvolutionForwardWorkspaceSize, cudnnConvolutionForward,
              CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, *of, Tensor{of->x.get(), op.x},
              Filter{of->weights.get(), op.weights}, Tensor{of->y.get(), op.out}, start);
}

bool Run(Cudnn& cudnn, const op::ConvolveBackward& op, Backend& backend) {
  const std::optional<Descriptors> of = Describe(op.shape, op.out, op.y_deriv, op.precision);
  const auto start = [&](const CuSubMatrix& out) {
    if (op.mode == WriteMode::kAccumulate) backend.Run(op::Copy(out, op.out));
    return op.mode == WriteMode::kAccumulate;
  };
  return of && Call(cudnn, backend, cudnnGetConvolutionBackwardDataWorkspaceSize,
                    cudnnConvolutionBackwardData, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, *of,
                    Filter{of->weights.get(), op.weights}, Tensor{of->y.get(), op.y_deriv},
                    Tensor{of->x.get(), op.out}, start);
}

bool Run(Cudnn& cudnn, const op::AddConvolutionGradient& op, Backend& backend) {
  const std::optional<Descriptors> of = Describe(op.shape, op.x, op.y_deriv, op.precision);
  const auto start = [&](const CuSubMatrix& out) {
    backend.Run(op::Copy(out, op.out));
    return true;
  };
  return of && Call(cudnn, backend, cudnnGetConvolutionBackwardFilterWorkspaceSize,
                    cudnnConvolutionBackwardFilter, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, *of,
                    Tensor{of->x.get(), op.x}, Tensor{of->y.get(), op.y_deriv},
                    Filter{of->weights.get(), op.out}, start);
}

}  // namespace

bool ConvolveByCudnn(Cudnn& cudnn, const op::Fused& operation, Backend& backend) {
  return std::visit(
      [&](const auto& op) {
        if constexpr (requires { Run(cudnn, op, backend); }) return Run(cudnn, op, backend);
        return false;
      },
      operation);
}

}  // namespace jebena::cuda
