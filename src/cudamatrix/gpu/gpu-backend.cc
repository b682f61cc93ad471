#include "cudamatrix/gpu/gpu-backend.h"

#include "cudamatrix/gpu/activation.h"
#include "cudamatrix/gpu/chain.h"
#include "cudamatrix/gpu/columns.h"
#include "cudamatrix/gpu/convolution.h"
#include "cudamatrix/gpu/elementwise.h"
#include "cudamatrix/gpu/gemm.h"
#include "cudamatrix/gpu/normalization.h"
#include "cudamatrix/gpu/recurrent.h"
#include "cudamatrix/gpu/sampling.h"
#include "cudamatrix/gpu/training.h"
#include "cudamatrix/gpu/windows.h"

namespace jebena {
namespace gpu {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(std::unique_ptr<Queue> queue)
      : queue_(std::move(queue)), launcher_(*this, *queue_) {}

  [[nodiscard]] std::string Description() const override { return queue_->Description(); }
  std::unique_ptr<Buffer> Allocate(size_t bytes) override {
    return AllocateFor(Access::kReadWrite, bytes);
  }
  std::unique_ptr<Buffer> AllocateFor(Access access, size_t bytes) override {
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
  bool LaunchWhole(const op::Compound& compound) override {
    return queue_->LaunchWhole(compound, *this);
  }
  void BeginCapture() override { queue_->BeginCapture(); }
  void EndCapture() override { queue_->EndCapture(); }
  void Launch(const Operation& operation) override {
    if (queue_->LaunchOwnWay(operation, *this)) return;
    std::visit([this](const auto& op) { Enqueue(launcher_, op); }, operation);
  }

  std::unique_ptr<Queue> queue_;
  Launcher launcher_;  // After the queue, which must outlive it.
};

}  // namespace
}  // namespace gpu

std::unique_ptr<Backend> MakeGpuBackend(std::unique_ptr<gpu::Queue> queue) {
  return std::make_unique<gpu::GpuBackend>(std::move(queue));
}

}  // namespace jebena
