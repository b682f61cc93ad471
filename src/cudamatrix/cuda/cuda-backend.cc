#include "cudamatrix/cuda/cuda-backend.h"

#include <limits>
#include <map>
#include <optional>

#include "base/integers.h"
#include "base/overloaded.h"
#include "cudamatrix/cuda/generator.h"
#include "cudamatrix/launch-tally.h"
#include "kernel-image.inc"  // kKernelImage: the kernels, compiled for each architecture.

#ifdef JEBENA_HAVE_CUDNN
#include "cudamatrix/cuda/cudnn/cudnn-convolution.h"
#include "cudamatrix/cuda/cudnn/cudnn-dropout.h"
#endif

namespace jebena::cuda {
namespace {

class CudaBackend final : public gpu::GpuBackend {
 public:
  CudaBackend(int gpu, const CudaOptions& options) : options_(options), stream_(gpu) {
    Check(cudaGetDeviceProperties(&properties_, gpu), "describe the GPU");
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  // Queued work uses what the members own. Outside a capture scope, flushing launches nothing.
  ~CudaBackend() override {
    FreeScratch();
    CheckRelease(cudaStreamSynchronize(stream_.Flushed()));
  }

  [[nodiscard]] std::string Description() const override {
    return fmt::format("{} (CUDA)", std::string_view(properties_.name));
  }

  std::unique_ptr<Buffer> Allocate(Access /*access*/, size_t bytes) override {
    return std::make_unique<DeviceBuffer>(stream_, bytes);
  }

  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    const size_t size = bytes.size();
    stream_.Upload({static_cast<std::byte*>(AddressOfBuffer(&out)), size}, {bytes.data(), size},
                   size, 1);
  }

  void UploadRows(const CuSubMatrix& out, const float* values) override {
    const size_t width = sizeof(float) * out.cols();
    stream_.Upload({reinterpret_cast<std::byte*>(AddressOf(out)), sizeof(float) * out.stride()},
                   {reinterpret_cast<const std::byte*>(values), width}, width, out.rows());
  }

  void DownloadRows(const CuSubMatrix& in, float* values) override {
    const size_t width = sizeof(float) * in.cols();
    Check(cudaMemcpy2DAsync(values, width, AddressOf(in), sizeof(float) * in.stride(), width,
                            in.rows(), cudaMemcpyDeviceToHost, stream_.Flushed()),
          "download");
    Synchronize();
  }

  Arrival StartDownload(const CuSubMatrix& in) override {
    if (in.empty()) return Backend::StartDownload(in);
    return stream_.Download(
        {static_cast<std::byte*>(RawAddressOf(in)), sizeof(float) * in.stride()},
        sizeof(float) * in.cols(), in.rows());
  }

  void LaunchKernel(std::string_view name, int64_t groups,
                    std::span<const gpu::KernelArgument> arguments,
                    gpu::LaunchOrder order) override {
    KernelCall call = CallOf(name, groups);
    call.order = order;
    call.arguments.reserve(arguments.size());
    for (const gpu::KernelArgument& argument : arguments) {
      std::visit(Overloaded{[&](Buffer* buffer) { call.Append(AddressOfBuffer(buffer)); },
                            [&](auto number) { call.Append(number); }},
                 argument);
    }
    stream_.Submit(std::move(call));
  }

  void LaunchTasks(std::string_view kernel, const gpu::TaskTable& table) override {
    KernelCall call = CallOf(kernel, table.groups);
    call.Append(Size(table.entries));
    call.Append(0);
    call.tasks = table.entries;
    for (gpu::TaskEntry& task : call.tasks) {
      for (gpu::TaskView& view : task.views)
        view.buffer = reinterpret_cast<intptr_t>(AddressOfBuffer(table.buffers[view.buffer]));
    }
    stream_.Submit(std::move(call));
  }

  [[nodiscard]] int MostBuffersOfTasks() const override { return std::numeric_limits<int>::max(); }

  void LaunchGemm(const op::Gemm& op) override {
    stream_.Submit(ColumnMajorGemm(op, RawAddressOf));
  }

  void Synchronize() override {
    Check(cudaStreamSynchronize(stream_.Flushed()), "finish its work");
    const double seconds = clock_.TakeSeconds();
    if (MeasuresBusyTime()) *tally()->busy_seconds += seconds;
  }

  [[nodiscard]] bool Offers(Precision precision) const override {
    constexpr int kAmpere = 8;
    if (precision == Precision::kInt8) return false;
    return properties_.major >= kAmpere || precision == Precision::kFloat ||
           precision == Precision::kHalf;
  }

  [[nodiscard]] std::string_view CollectivePlugIn() const override { return "nccl"; }
  [[nodiscard]] Stream& stream() { return stream_; }

  // NVIDIA's way comes first, and then the shared kernels.
  bool LaunchFused(const op::Fused& fused) override {
#ifdef JEBENA_HAVE_CUDNN
    if (options_.cudnn_convolution && ConvolveByCudnn(cudnn_, fused, *this)) return true;
#endif
    const auto run = [&](const auto& op) {
      if constexpr (requires { this->Replace(op); }) return this->Replace(op);
      return false;
    };
    return std::visit(run, fused) || GpuBackend::LaunchFused(fused);
  }

  void BeginCapture() override {
    stream_.set_clock(MeasuresBusyTime() ? &clock_ : nullptr);
    if (options_.graphs) stream_.BeginCapture();
  }
  void EndCapture() override {
    if (options_.graphs) stream_.EndCapture();
  }

 private:
  [[nodiscard]] bool MeasuresBusyTime() const {
    return tally() != nullptr && tally()->busy_seconds;
  }

  // The GEMMs run side by side, so they must not share a result.
  bool Replace(const op::BatchedGemm& op) {
    const op::Gemm& batch = op.batch;
    if (batch.out.empty() || batch.out.batch_stride() == 0 || batch.HasBfloat16() ||
        !Offers(batch.precision))
      return false;
    Multiply(batch);
    return true;
  }

  bool Replace(const op::Affine& op) {
    const op::Gemm plain = op.AsGemm(WriteMode::kOverwrite);
    ColumnMajorGemm gemm(plain, RawAddressOf);
    gemm.bias = RawAddressOf(op.bias);
    return LaunchWithEpilogue(plain, op.bias, gemm);
  }

  bool Replace(const op::GemmWithAddend& op) {
    ColumnMajorGemm gemm(op.gemm, RawAddressOf);
    gemm.addend.emplace(op.addend, RawAddressOf(op.addend));
    gemm.beta = op.scale;
    return LaunchWithEpilogue(op.gemm, op.addend, gemm);
  }

  bool LaunchWithEpilogue(const op::Gemm& op, const CuSubMatrix& added,
                          const ColumnMajorGemm& gemm) {
    const bool has_types = op.HasBfloat16() ? op.left.IsBfloat16() && op.right.IsBfloat16() &&
                                                  Offers(Precision::kBfloat16)
                                            : Offers(op.precision);
    if (!options_.bias_epilogue || !has_types || added.type() != op.out.type() ||
        !stream_.blas().CanFuse(gemm))
      return false;
    Tallied("GEMM", 0, gpu::BytesOf(op) + BytesOf(added), [&] { stream_.Submit(gemm); });
    return true;
  }

  bool Replace(const op::RandomUniform& op) {
    if (!options_.curand) return false;
    if (!generator_) generator_.emplace(stream_);
    generator_->Run(op, *this);
    return true;
  }

  template <class Dropout>
  requires std::is_same_v<Dropout, op::Dropout> || std::is_same_v<Dropout, op::DropoutBackward>
  bool Replace([[maybe_unused]] const Dropout& op) {
#ifdef JEBENA_HAVE_CUDNN
    return options_.cudnn_dropout && dropout_.Run(op, *this);
#else
    Require(!options_.cudnn_dropout,
            "--cudnn-dropout: this build has no cuDNN; ./configure says how to get it");
    return false;
#endif
  }

  KernelCall CallOf(std::string_view name, int64_t groups) {
    JEBENA_CHECK(groups <= std::numeric_limits<int>::max());
    return {KernelNamed(name), static_cast<int>(groups)};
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
  BusyClock clock_;
  Stream stream_;
  std::optional<Generator> generator_;
#ifdef JEBENA_HAVE_CUDNN
  Cudnn cudnn_{stream_};
  CudnnDropout dropout_{cudnn_};
#endif
};

}  // namespace

std::unique_ptr<Backend> MakeBackend(int gpu, const CudaOptions& options) {
  Check(cudaSetDevice(gpu), "use the GPU");
  return std::make_unique<CudaBackend>(gpu, options);
}

Stream& StreamOf(Backend& backend) { return dynamic_cast<CudaBackend&>(backend).stream(); }

}  // namespace jebena::cuda
