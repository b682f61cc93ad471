#include "cudamatrix/gpu/gpu-backend.h"

#include <chrono>

#include "cudamatrix/device-cache.h"
#include "cudamatrix/gpu/batch-norm.h"
#include "cudamatrix/gpu/chain.h"
#include "cudamatrix/gpu/convolution.h"
#include "cudamatrix/gpu/copy-fusion.h"
#include "cudamatrix/gpu/fused.h"
#include "cudamatrix/gpu/primitives.h"
#include "cudamatrix/gpu/tasks.h"
#include "cudamatrix/gpu/tdnn.h"
#include "cudamatrix/launch-tally.h"

namespace jebena::gpu {

std::string GpuBackend::Stamp() { return LibraryStamp(Stamp); }

void GpuBackend::Multiply(const op::Gemm& op) {
  Tallied("GEMM", 0, BytesOf(op), [&] { LaunchGemm(op); });
}

void GpuBackend::AddToTally(std::string_view name, int64_t groups, int64_t bytes,
                            const std::function<void()>& launch) {
  using Clock = std::chrono::steady_clock;
  const auto when_idle = [&] {
    if (tally()->measures_time) Synchronize();
    return Clock::now();
  };
  const Clock::time_point start = when_idle();
  launch();
  LaunchTally::Total& total = tally()->totals[std::string(name)];
  total.seconds += std::chrono::duration<double>(when_idle() - start).count();
  ++total.launches;
  total.groups += groups;
  total.bytes += bytes;
}

void GpuBackend::Launch(const op::Primitive& primitive) {
  Launcher launcher(*this);
  std::visit([&](const auto& op) { Enqueue(launcher, op); }, primitive);
}

void GpuBackend::LaunchTogether(std::span<const op::Task> tasks) { EnqueueTasks(*this, tasks); }

bool GpuBackend::LaunchFused(const op::Fused& fused) {
  Launcher launcher(*this);
  const auto enqueue = [&](const auto& op) {
    constexpr bool kHasKernels = requires { Enqueue(launcher, op); };
    if constexpr (kHasKernels) Enqueue(launcher, op);
    return kHasKernels;
  };
  return std::visit(enqueue, fused);
}

}  // namespace jebena::gpu
