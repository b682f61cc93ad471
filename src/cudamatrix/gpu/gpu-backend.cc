#include "cudamatrix/gpu/gpu-backend.h"

#include "cudamatrix/device-cache.h"
#include "cudamatrix/gpu/fused.h"
#include "cudamatrix/gpu/primitives.h"

namespace jebena::gpu {

std::string GpuBackend::Stamp() { return LibraryStamp(Stamp); }

void GpuBackend::Launch(const op::Primitive& primitive) {
  Launcher launcher(*this);
  std::visit([&](const auto& op) { Enqueue(launcher, op); }, primitive);
}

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
