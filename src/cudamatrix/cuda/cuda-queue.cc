#include "cudamatrix/cuda/cuda-queue.h"

#include <limits>
#include <map>
#include <optional>

#include "base/overloaded.h"
#include "cudamatrix/cuda/generator.h"
#include "cudamatrix/cuda/transfers.h"
#include "kernel-image.inc"  // kKernelImage: the kernels, compiled for each architecture.

#ifdef JEBENA_HAVE_CUDNN
#include "cudamatrix/cuda/cudnn/cudnn-convolution.h"
#include "cudamatrix/cuda/cudnn/cudnn-dropout.h"
#endif

namespace jebena::cuda {
namespace {

class CudaQueue final : public gpu::Queue {
 public:
  CudaQueue(int gpu, const CudaOptions& options) : options_(options), stream_(gpu) {
    Check(cudaGetDeviceProperties(&properties_, gpu), "describe the GPU");
  }

  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  // Queued work uses what the members own. Outside a capture scope, flushing launches nothing.
  ~CudaQueue() override { CheckRelease(cudaStreamSynchronize(stream_.Flushed())); }

  [[nodiscard]] std::string Description() const override {
    return fmt::format("{} (CUDA)", std::string_view(properties_.name));
  }

  std::unique_ptr<Buffer> Allocate(Access /*access*/, size_t bytes) override {
    return std::make_unique<DeviceBuffer>(stream_, bytes);
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    const size_t size = bytes.size();
    uploader_.Upload({static_cast<std::byte*>(AddressOfBuffer(&out)), size}, {bytes.data(), size},
                     size, 1);
  }

  void UploadRows(const CuSubMatrix& out, const float* values) override {
    const size_t width = sizeof(float) * out.cols();
    uploader_.Upload({reinterpret_cast<std::byte*>(AddressOf(out)), sizeof(float) * out.stride()},
                     {reinterpret_cast<const std::byte*>(values), width}, width, out.rows());
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    const size_t width = sizeof(float) * in.cols();
    Check(cudaMemcpy2DAsync(values, width, AddressOf(in), sizeof(float) * in.stride(), width,
                            in.rows(), cudaMemcpyDeviceToHost, stream_.Flushed()),
          "download");
    Synchronize();
  }

  Future<std::vector<float>> DownloadAsync(const CuSubVector& in) override {
    return downloader_.Download(AddressOf(in.AsRow()), in.size());
  }

  void Launch(std::string_view name, int64_t groups,
              std::span<const gpu::KernelArgument> arguments) override {
    JEBENA_CHECK(groups <= std::numeric_limits<int>::max());
    KernelCall call{KernelNamed(name), static_cast<int>(groups)};
    call.arguments.reserve(arguments.size());
    for (const gpu::KernelArgument& argument : arguments) {
      std::visit(Overloaded{[&](Buffer* buffer) { call.Append(AddressOfBuffer(buffer)); },
                            [&](auto number) { call.Append(number); }},
                 argument);
    }
    stream_.Submit(std::move(call));
  }

  void Gemm(const op::Gemm& op) override { stream_.Submit(ColumnMajorGemm(op, RawAddressOf)); }

  void Synchronize() override {
    Check(cudaStreamSynchronize(stream_.Flushed()), "finish its work");
  }

  [[nodiscard]] bool Offers(Precision precision) const override {
    constexpr int kAmpere = 8;
    if (precision == Precision::kInt8) return false;
    return properties_.major >= kAmpere || precision == Precision::kFloat ||
           precision == Precision::kHalf;
  }

  bool LaunchFused(const op::Fused& fused, Backend& backend) override {
#ifdef JEBENA_HAVE_CUDNN
    if (options_.cudnn_convolution && ConvolveByCudnn(cudnn_, fused, backend)) return true;
#endif
    const auto run = [&](const auto& op) {
      if constexpr (requires { this->Run(op, backend); }) return this->Run(op, backend);
      return false;
    };
    return std::visit(run, fused);
  }

  void BeginCapture() override {
    if (options_.graphs) stream_.BeginCapture();
  }
  void EndCapture() override {
    if (options_.graphs) stream_.EndCapture();
  }

 private:
  // The GEMMs run side by side, so they must not share a result.
  bool Run(const op::BatchedGemm& op, Backend& /*backend*/) {
    const op::Gemm& batch = op.batch;
    if (batch.out.empty() || batch.out.batch_stride() == 0 || !op.Item(0).left.IsPlain()) return false;
    Gemm(batch);
    return true;
  }

  bool Run(const op::Affine& op, Backend& /*backend*/) {
    if (!op.left.IsPlain()) return false;
    ColumnMajorGemm gemm(op.AsGemm(WriteMode::kOverwrite), RawAddressOf);
    gemm.bias = AddressOf(op.bias);
    if (!options_.bias_epilogue || !stream_.blas().CanFuse(gemm)) return false;
    stream_.Submit(gemm);
    return true;
  }

  bool Run(const op::RandomUniform& op, Backend& backend) {
    if (!options_.curand) return false;
    if (!generator_) generator_.emplace(stream_);
    generator_->Run(op, backend);
    return true;
  }

  template <class Dropout>
  requires std::is_same_v<Dropout, op::Dropout> || std::is_same_v<Dropout, op::DropoutBackward>
  bool Run([[maybe_unused]] const Dropout& op, [[maybe_unused]] Backend& backend) {
#ifdef JEBENA_HAVE_CUDNN
    return options_.cudnn_dropout && dropout_.Run(op, backend);
#else
    Require(!options_.cudnn_dropout,
            "--cudnn-dropout: this build has no cuDNN; ./configure says how to get it");
    return false;
#endif
  }

  cudaKernel_t KernelNamed(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const std::string text(name);
    cudaKernel_t kernel = nullptr;
    Check(cudaLibraryGetKernel(&kernel, library_.get(), text.c_str()), "find the kernel " + text);
    return kernels_[text] = kernel;
  }

  using Library = Owned<cudaLibrary_t, cudaLibraryUnload>;

  CudaOptions options_;
  cudaDeviceProp properties_{};
  Library library_ = Create<Library>("load the kernels", cudaLibraryLoadData, kKernelImage, nullptr,
                                     nullptr, 0, nullptr, nullptr, 0);
  std::map<std::string, cudaKernel_t, std::less<>> kernels_;
  Stream stream_;
  Uploader uploader_{stream_};
  Downloader downloader_{stream_};
  std::optional<Generator> generator_;
#ifdef JEBENA_HAVE_CUDNN
  Cudnn cudnn_{stream_};
  CudnnDropout dropout_{cudnn_};
#endif
};

}  // namespace

std::unique_ptr<gpu::Queue> MakeQueue(int gpu, const CudaOptions& options) {
  Check(cudaSetDevice(gpu), "use the GPU");
  return std::make_unique<CudaQueue>(gpu, options);
}

}  // namespace jebena::cuda
