// The back end of all GPUs, which runs the kernels in kernels/. CUDA and OpenCL each add the little
// that differs: allocating, copying, launching and multiplying, in order. The host's memory is free
// again when an upload returns.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "cudamatrix/backend.h"

namespace jebena::gpu {

// The threads of a group; kernels/prelude.cl says how they are used. The build passes both to the
// kernels' compilers too.
inline constexpr int kLanes = JEBENA_GPU_LANES;
inline constexpr int kBand = JEBENA_GPU_BAND;

// A buffer may be null.
using KernelArgument = std::variant<Buffer*, int32_t, int64_t, float>;

class GpuBackend : public Backend {
 public:
  [[nodiscard]] bool IsAsynchronous() const final { return true; }

  // Runs `groups` groups of kLanes * kBand threads.
  virtual void LaunchKernel(std::string_view name, int64_t groups,
                            std::span<const KernelArgument> arguments) = 0;
  virtual void LaunchGemm(const op::Gemm& op) = 0;

  // Tells one build of the shared kernels' launcher from another.
  static std::string Stamp();

 protected:
  bool LaunchFused(const op::Fused& fused) override;

 private:
  void Launch(const op::Primitive& primitive) final;
};

}  // namespace jebena::gpu
