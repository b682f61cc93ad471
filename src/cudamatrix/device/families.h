// The devices of this machine, by the back end that drives them.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/plug-in.h"

namespace jebena {

// In order of preference.
inline constexpr std::array<std::string_view, 2> kGpuFamilies = {"cuda", "opencl"};

class DeviceFamily {
 public:
  // "cpu" or one of kGpuFamilies, whose plug-in is loaded. It stays loaded: drivers have threads.
  explicit DeviceFamily(std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<DeviceInfo>& devices() const { return devices_; }
  // Why there are none.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

  // The indexes of its GPUs.
  [[nodiscard]] std::vector<int> Gpus() const;
  // Of a GPU family that has devices.
  [[nodiscard]] const PlugIn& plug_in() const { return *plug_in_; }

  // `num_threads` is for the CPU.
  [[nodiscard]] std::unique_ptr<Backend> Open(int index, int num_threads,
                                              const CudaOptions& cuda = {}) const;

 private:
  std::string name_;
  const PlugIn* plug_in_ = nullptr;
  std::vector<DeviceInfo> devices_;
  std::string obstacle_;
};

bool BuildHasGpuFamily();

// Whether the kernel shows any GPU. It costs microseconds, where loading a driver to ask costs as
// much as a short job.
bool MachineMayHaveGpu();

}  // namespace jebena
