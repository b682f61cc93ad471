#include "cudamatrix/device/families.h"

#include <unistd.h>

#include <algorithm>

#include "base/integers.h"
#include "base/plug-in-loader.h"
#include "cudamatrix/cpu/cpu-backend.h"

namespace jebena {

DeviceFamily::DeviceFamily(std::string_view name) : name_(name) {
  if (name == "cpu") {
    devices_.push_back(DescribeCpu());
    devices_.front().id = name;
    return;
  }
  try {
    plug_in_ = reinterpret_cast<decltype(&JebenaPlugIn)>(LoadPlugIn(name, "JebenaPlugIn"))();
    devices_ = plug_in_->List();
  } catch (const Error& error) {
    obstacle_ = error.what();
  }
  for (int i = 0; i < Size(devices_); ++i) devices_[i].id = fmt::format("{}:{}", name, i);
}

std::vector<int> DeviceFamily::Gpus() const {
  std::vector<int> indexes;
  for (int i = 0; i < Size(devices_); ++i) {
    if (IsGpu(devices_[i])) indexes.push_back(i);
  }
  return indexes;
}

std::unique_ptr<Backend> DeviceFamily::Open(int index, int num_threads,
                                            const CudaOptions& cuda) const {
  return plug_in_ != nullptr ? plug_in_->Open(index, cuda) : MakeCpuBackend(num_threads);
}

bool BuildHasGpuFamily() { return JEBENA_HAS_GPU_FAMILY != 0; }

bool MachineMayHaveGpu() {
  // NVIDIA; AMD; any graphics driver; Windows's Linux subsystem; Mali; Adreno; other accelerators.
  constexpr std::array kDeviceFiles = {"/dev/nvidiactl", "/dev/kfd",      "/dev/dri",  "/dev/dxg",
                                       "/dev/mali0",     "/dev/kgsl-3d0", "/dev/accel"};
  // NVIDIA's files are made by the first program that uses the GPU.
  return access("/proc/driver/nvidia", F_OK) == 0 ||
         std::ranges::any_of(kDeviceFiles,
                             [](const char* path) { return access(path, F_OK) == 0; });
}

}  // namespace jebena
