#include "cudamatrix/gpu/gpu-backend.h"

#include "cudamatrix/gpu/fused.h"
#include "cudamatrix/gpu/primitives.h"

namespace jebena {
namespace gpu {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(std::unique_ptr<Queue> queue)
      : queue_(std::move(queue)), launcher_(*this, *queue_) {}
  GpuBackend(const GpuBackend&) = delete;
  GpuBackend& operator=(const GpuBackend&) = delete;
  ~GpuBackend() override { FreeScratch(); }

  [[nodiscard]] std::string Description() const override { return queue_->Description(); }
  std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) override {
    return queue_->Allocate(access, bytes);
  }
  void UploadBytes(Buffer& out, std::span<const std::byte> bytes) override {
    if (!bytes.empty()) queue_->UploadBytes(out, bytes);
  }
  Future<std::vector<float>> DownloadAsync(const CuSubVector& in) override {
    return in.size() > 0 ? queue_->DownloadAsync(in) : Backend::DownloadAsync(in);
  }
  void Synchronize() override { queue_->Synchronize(); }
  [[nodiscard]] bool IsAsynchronous() const override { return true; }
  [[nodiscard]] bool Offers(Precision precision) const override {
    return queue_->Offers(precision);
  }

 private:
  void UploadRows(const CuSubMatrix& out, const float* values) override {
    queue_->UploadRows(out, values);
  }
  void DownloadRows(const CuSubMatrix& in, float* values) override {
    queue_->DownloadRows(in, values);
  }
  void BeginCapture() override { queue_->BeginCapture(); }
  void EndCapture() override { queue_->EndCapture(); }
  void Launch(const op::Primitive& primitive) override {
    std::visit([this](const auto& op) { Enqueue(launcher_, op); }, primitive);
  }

  // The vendor's way comes first, and then the shared kernels.
  bool LaunchFused(const op::Fused& fused) override {
    const auto enqueue = [this](const auto& op) {
      constexpr bool kHasKernels = requires { Enqueue(launcher_, op); };
      if constexpr (kHasKernels) Enqueue(launcher_, op);
      return kHasKernels;
    };
    return queue_->LaunchFused(fused, *this) || std::visit(enqueue, fused);
  }

  std::unique_ptr<Queue> queue_;
  Launcher launcher_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<Backend> MakeGpuBackend(std::unique_ptr<gpu::Queue> queue) {
  return std::make_unique<gpu::GpuBackend>(std::move(queue));
}

}  // namespace jebena
