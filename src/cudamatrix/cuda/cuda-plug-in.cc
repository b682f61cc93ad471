#include <cstdlib>
#include <fstream>

#include "cudamatrix/cuda/blas.h"
#include "cudamatrix/cuda/cuda-backend.h"
#include "cudamatrix/cuda/generator.h"
#include "cudamatrix/device-cache.h"
#include "cudamatrix/plug-in.h"

#ifdef JEBENA_HAVE_CUDNN
#include <cudnn.h>
#endif

namespace jebena::cuda {
namespace {

std::string Software() {
  int api_version = 0;
  Check(cudaDriverGetVersion(&api_version), "ask for the driver's version");
  std::string release;  // Many share one version of the API.
  std::getline(std::ifstream("/proc/driver/nvidia/version"), release);
  const char* tf32 = std::getenv("NVIDIA_TF32_OVERRIDE");
  std::string software =
      fmt::format("{}\n{}\n{}\n", api_version, release, tf32 != nullptr ? tf32 : "") +
      LibraryStamp(Software) + gpu::GpuBackend::Stamp() + LibraryStamp(cudaGetErrorString) +
      LibraryStamp(cublasGetStatusString) + LibraryStamp(cublasLtGetVersion) +
      LibraryStamp(curandGetVersion);
#ifdef JEBENA_HAVE_CUDNN
  software += LibraryStamp(cudnnGetVersion);
#endif
  return software;
}

DeviceInfo Describe(int index) {
  cudaDeviceProp properties{};
  Check(cudaGetDeviceProperties(&properties, index), "describe a GPU");
  int kilohertz = 0;
  Check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index), "describe a GPU");
  return {.kind = DeviceInfo::Kind::kGpu,
          .name = properties.name,
          .vendor = "NVIDIA",
          .details = fmt::format("sm_{}{}", properties.major, properties.minor),
          .compute_units = properties.multiProcessorCount,
          .clock_mhz = kilohertz / 1000,
          .local_memory_bytes = static_cast<int64_t>(properties.sharedMemPerBlock),
          .global_memory_bytes = static_cast<int64_t>(properties.totalGlobalMem),
          .identity = {properties.uuid.bytes, sizeof(properties.uuid.bytes)},
          .software = Software()};
}

class CudaPlugIn final : public PlugIn {
 public:
  [[nodiscard]] std::vector<DeviceInfo> List() const override {
    int count = 0;  // Without a driver it is left unwritten.
    const cudaError_t status = cudaGetDeviceCount(&count);
    Require(status != cudaErrorInsufficientDriver && status != cudaErrorStubLibrary,
            "there is no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000);
    Require(status != cudaErrorNoDevice, "there is no NVIDIA GPU");
    Check(status, "count the GPUs");
    std::vector<DeviceInfo> infos;
    infos.reserve(count);
    for (int index = 0; index < count; ++index) infos.push_back(Describe(index));
    return infos;
  }

  // The hold is a context, of some hundred MB. A GPU refuses one if it is full, or is in exclusive
  // mode and has a job.
  [[nodiscard]] std::optional<double> Take(int index) const override {
    const cudaError_t status = cudaSetDevice(index);
    if (status == cudaErrorDevicesUnavailable || status == cudaErrorDeviceAlreadyInUse ||
        status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Clears it, or cuBLAS would take it for its own.
      return std::nullopt;
    }
    Check(status, "use a GPU");
    size_t free = 0;
    size_t total = 0;
    Check(cudaMemGetInfo(&free, &total), "measure a GPU's memory");
    return static_cast<double>(free) / static_cast<double>(total);
  }

  void Leave(int index) const override {
    if (IsInUse(index)) in_use_.reset();
    const cudaError_t status = cudaSetDevice(index);
    // It ends this process's context, and no other.
    CheckRelease(status == cudaSuccess ? cudaDeviceReset() : status);
  }

  [[nodiscard]] bool IsInUse(int index) const override { return in_use_ == index; }

  [[nodiscard]] std::unique_ptr<Backend> Open(int index,
                                              const CudaOptions& options) const override {
    in_use_ = index;
    return MakeBackend(index, options);
  }

 private:
  mutable std::optional<int> in_use_;
};

}  // namespace
}  // namespace jebena::cuda

const jebena::PlugIn* JebenaPlugIn() {
  static const jebena::cuda::CudaPlugIn plug_in;
  return &plug_in;
}
