// What every computing program does around its work: open a device, and profile it.
#pragma once

#include <functional>

#include "cudamatrix/device/device.h"
#include "cudamatrix/profiler.h"

namespace jebena {

struct ComputeOptions {
  void Bind(Options& options);

  DeviceOptions device;
  ProfileOptions profile;
};

// The profile is given only if `work` succeeds.
void RunOnDevice(const ComputeOptions& options, const std::function<void(Device)>& work);

}  // namespace jebena
