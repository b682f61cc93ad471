#include "cudamatrix/cuda/cuda-queue.h"

#include <limits>
#include <map>
#include <type_traits>
#include <vector>

#include "base/overloaded.h"
#include "cudamatrix/cuda/column-major-product.h"
#include "cudamatrix/cuda/cuda-status.h"
#include "kernel-image.inc"  // kKernelImage: the kernels, compiled for each architecture.

namespace jebena::cuda {
namespace {

// Owns a handle. A failure to release one cannot be acted on, so its status is dropped.
template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};
template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

class DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(size_t bytes, cudaStream_t stream) : stream_(stream) {
    Check(cudaMallocAsync(&data_, bytes, stream), fmt::format("allocate {} MB", bytes >> 20));
  }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() override { cudaFreeAsync(data_, stream_); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  cudaStream_t stream_;
};

void* AddressOf(const Buffer* buffer) {
  return buffer != nullptr ? static_cast<const DeviceBuffer*>(buffer)->data() : nullptr;
}

float* AddressOf(const CuSubMatrix& view) {
  return static_cast<float*>(AddressOf(view.buffer())) + view.offset();
}

class CudaQueue final : public gpu::Queue {
 public:
  explicit CudaQueue(int index) {
    Check(cudaSetDevice(index), "use the card");
    cudaDeviceProp properties{};
    Check(cudaGetDeviceProperties(&properties, index), "describe the card");
    name_ = properties.name;

    cudaStream_t stream = nullptr;
    Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
    stream_.reset(stream);
    cublasHandle_t blas = nullptr;
    Check(cublasCreate(&blas), "start");
    blas_.reset(blas);
    Check(cublasSetStream(blas, stream), "use our stream");
    cudaLibrary_t library = nullptr;
    Check(cudaLibraryLoadData(&library, kKernelImage, nullptr, nullptr, 0, nullptr, nullptr, 0),
          "load the kernels");
    library_.reset(library);
  }

  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override { cudaStreamSynchronize(stream_.get()); }  // Before its kernels go.

  [[nodiscard]] std::string Description() const override { return name_ + " (CUDA)"; }

  std::unique_ptr<Buffer> Allocate(size_t bytes) override {
    return std::make_unique<DeviceBuffer>(bytes, stream_.get());
  }

  // A copy from pageable memory has left that memory by the time that it returns.
  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    Check(cudaMemcpyAsync(AddressOf(&out), bytes.data(), bytes.size(), cudaMemcpyHostToDevice,
                          stream_.get()),
          "upload");
  }

  void UploadRows(const CuSubMatrix& out, const float* values) override {
    const size_t width = sizeof(float) * out.cols();
    Check(cudaMemcpy2DAsync(AddressOf(out), sizeof(float) * out.stride(), values, width, width,
                            out.rows(), cudaMemcpyHostToDevice, stream_.get()),
          "upload");
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    const size_t width = sizeof(float) * in.cols();
    Check(cudaMemcpy2DAsync(values, width, AddressOf(in), sizeof(float) * in.stride(), width,
                            in.rows(), cudaMemcpyDeviceToHost, stream_.get()),
          "download");
    Synchronize();
  }

  void Launch(std::string_view name, int64_t groups,
              std::span<const gpu::KernelArgument> arguments) override {
    JEBENA_CHECK(groups <= std::numeric_limits<int>::max());
    // CUDA takes the address of each argument.
    values_.clear();
    for (const gpu::KernelArgument& argument : arguments) {
      values_.push_back(
          std::visit(Overloaded{[](Buffer* buffer) { return Value(AddressOf(buffer)); },
                                [](auto number) { return Value(number); }},
                     argument));
    }
    addresses_.clear();
    for (Value& value : values_) {
      addresses_.push_back(std::visit([](auto& held) -> void* { return &held; }, value));
    }
    Check(cudaLaunchKernel(KernelNamed(name), dim3(groups), dim3(gpu::kLanes * gpu::kBand),
                           addresses_.data(), 0, stream_.get()),
          "launch a kernel");
  }

  // cuBLAS's default arithmetic is true float.
  void Multiply(const op::Product& op) override {
    const ColumnMajorProduct p(op);
    Check(cublasSgemm(blas_.get(), p.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                      p.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, p.m, p.n, p.k, &p.alpha,
                      AddressOf(p.a), p.a.stride(), AddressOf(p.b), p.b.stride(), &p.beta,
                      AddressOf(p.c), p.c.stride()),
          "multiply");
  }

  void Synchronize() override { Check(cudaStreamSynchronize(stream_.get()), "finish its work"); }

 private:
  using Value = std::variant<void*, int32_t, int64_t, float>;

  cudaKernel_t KernelNamed(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const std::string text(name);
    cudaKernel_t kernel = nullptr;
    Check(cudaLibraryGetKernel(&kernel, library_.get(), text.c_str()), "find the kernel " + text);
    return kernels_[text] = kernel;
  }

  std::string name_;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
  Owned<cudaLibrary_t, cudaLibraryUnload> library_;
  std::map<std::string, cudaKernel_t, std::less<>> kernels_;
  std::vector<Value> values_;
  std::vector<void*> addresses_;
};

}  // namespace

std::unique_ptr<gpu::Queue> MakeQueue(int index) { return std::make_unique<CudaQueue>(index); }

}  // namespace jebena::cuda
