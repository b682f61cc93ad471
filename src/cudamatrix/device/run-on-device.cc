#include "cudamatrix/device/run-on-device.h"

namespace jebena {

void ComputeOptions::Bind(Options& options) {
  device.Bind(options);
  profile.Bind(options);
}

void RunOnDevice(const ComputeOptions& options, const std::function<void(Device)>& work) {
  const auto [backend, precision] = OpenDevice(options.device);
  Profiler profiler(*backend, options.profile);
  work({*backend, precision});
  profiler.Finish();
}

}  // namespace jebena
