// What a back end's shared library offers. It is loaded only when its devices are wanted, because a
// GPU runtime costs every program a noticeable time just to start.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/backend.h"

namespace jebena {

struct DeviceInfo {
  enum class Kind { kCpu, kGpu, kAccelerator };

  std::string id;  // As --device takes it, such as "opencl:1".
  Kind kind = Kind::kCpu;
  std::string name;
  std::string vendor;
  std::string details;  // The platform, or the vector extensions.
  int compute_units = 0;
  int clock_mhz = 0;  // 0 if unknown.
  int64_t local_memory_bytes = 0;
  int64_t global_memory_bytes = 0;
  std::string identity;  // Tells it from others of its name.
  std::string software;  // Changes with the driver, the plug-in and the libraries that that loads.
};

// OpenCL's CPU devices would compete with our own back end for the cores, so they are never chosen
// unless they are named.
inline bool IsGpu(const DeviceInfo& device) { return device.kind != DeviceInfo::Kind::kCpu; }

// NVIDIA's paths, each of which replaces shared kernels. The other back ends have no use for these.
struct CudaOptions {
  bool graphs = true;
  bool cudnn_dropout = false;
  bool cudnn_convolution = true;
  bool bias_epilogue = true;
  bool curand = true;
};

class PlugIn {
 public:
  virtual ~PlugIn() = default;

  // The ids are left empty. Throws, with the reason, if there is no device.
  [[nodiscard]] virtual std::vector<DeviceInfo> List() const = 0;
  // Gives this process a hold on a device, and returns the fraction of its memory that is free.
  // Nothing if other jobs leave no room.
  [[nodiscard]] virtual std::optional<double> Take(int index) const = 0;
  // Gives up that hold. None of the device's back ends may be open.
  virtual void Leave(int /*index*/) const {}
  // Whether it has been opened, and not left since.
  [[nodiscard]] virtual bool IsInUse(int /*index*/) const { return false; }
  [[nodiscard]] virtual std::unique_ptr<Backend> Open(int index,
                                                      const CudaOptions& options) const = 0;
};

}  // namespace jebena

// The one symbol that is looked up in a plug-in.
extern "C" const jebena::PlugIn* JebenaPlugIn();
