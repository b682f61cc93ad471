#include "cudamatrix/device/run-on-device.h"

namespace jebena {

void ComputeOptions::Bind(Options& options) {
  device.Bind(options);
  profile.Bind(options);
}

void RunOnDevice(const ComputeOptions& options, const std::function<void(Backend&)>& work) {
  const std::unique_ptr<Backend> backend = OpenDevice(options.device);
  Profiler profiler(*backend, options.profile);
  work(*backend);
  profiler.Finish();
}

}  // namespace jebena
