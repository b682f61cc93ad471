// The little that CUDA and OpenCL must each provide: allocate, copy, launch and multiply, in order.
// Everything else about a GPU is written once, in this folder and kernels/. What is not pure
// virtual is a vendor's faster way, and means what it does in Backend.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cudamatrix/backend.h"

namespace jebena::gpu {

// The threads of a group; kernels/prelude.cl says how they are used. The build passes both to the
// kernels' compilers too.
inline constexpr int kLanes = JEBENA_GPU_LANES;
inline constexpr int kBand = JEBENA_GPU_BAND;

// A buffer may be null.
using KernelArgument = std::variant<Buffer*, int32_t, int64_t, float>;

class Queue {
 public:
  virtual ~Queue() = default;

  [[nodiscard]] virtual std::string Description() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) = 0;

  // The host's memory is free again when these return. None is called with nothing to copy.
  virtual void UploadBytes(Buffer& out, std::span<const std::byte> bytes) = 0;
  virtual void UploadRows(const CuSubMatrix& out, const float* values) = 0;
  virtual void DownloadRows(const CuSubMatrix& in, float* values) = 0;
  [[nodiscard]] virtual Future<std::vector<float>> DownloadAsync(const CuSubVector& in) = 0;

  // Runs `groups` groups of kLanes * kBand threads.
  virtual void Launch(std::string_view kernel, int64_t groups,
                      std::span<const KernelArgument> arguments) = 0;
  virtual void Gemm(const op::Gemm& op) = 0;

  virtual void Synchronize() = 0;

  [[nodiscard]] virtual bool Offers(Precision precision) const {
    return precision == Precision::kFloat;
  }
  // `backend` is the one that runs on this queue.
  virtual bool LaunchFused(const op::Fused& /*fused*/, Backend& /*backend*/) { return false; }
  virtual void BeginCapture() {}
  virtual void EndCapture() {}
};

}  // namespace jebena::gpu
