#include "cudamatrix/cuda/cuda-queue.h"
#include "cudamatrix/cuda/cuda-status.h"
#include "cudamatrix/gpu/gpu-backend.h"
#include "cudamatrix/plug-in.h"

namespace jebena::cuda {
namespace {

DeviceInfo Describe(int index) {
  cudaDeviceProp properties{};
  Check(cudaGetDeviceProperties(&properties, index), "describe a card");
  int kilohertz = 0;
  Check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index), "describe a card");
  return {.kind = DeviceInfo::Kind::kGpu,
          .name = properties.name,
          .vendor = "NVIDIA",
          .details = fmt::format("sm_{}{}", properties.major, properties.minor),
          .compute_units = properties.multiProcessorCount,
          .clock_mhz = kilohertz / 1000,
          .local_memory_bytes = static_cast<int64_t>(properties.sharedMemPerBlock),
          .global_memory_bytes = static_cast<int64_t>(properties.totalGlobalMem)};
}

class CudaPlugIn final : public PlugIn {
 public:
  [[nodiscard]] std::vector<DeviceInfo> List() const override {
    int count = 0;  // Without a driver it is left unwritten.
    const cudaError_t status = cudaGetDeviceCount(&count);
    Require(status != cudaErrorInsufficientDriver && status != cudaErrorStubLibrary,
            "there is no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000);
    Require(status != cudaErrorNoDevice, "there is no NVIDIA card");
    Check(status, "count the cards");
    std::vector<DeviceInfo> infos;
    infos.reserve(count);
    for (int index = 0; index < count; ++index) infos.push_back(Describe(index));
    return infos;
  }

  [[nodiscard]] std::unique_ptr<Backend> Open(int index) const override {
    return MakeGpuBackend(MakeQueue(index));
  }
};

}  // namespace
}  // namespace jebena::cuda

const jebena::PlugIn* JebenaPlugIn() {
  static const jebena::cuda::CudaPlugIn plug_in;
  return &plug_in;
}
