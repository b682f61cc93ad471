// What a back end's shared library offers. It is loaded only when its devices are wanted, because
// a GPU runtime costs every program a noticeable time just to start.
#pragma once

#include <cstdint>
#include <memory>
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
};

class PlugIn {
 public:
  virtual ~PlugIn() = default;

  // The ids are left empty. Throws, with the reason, if there is no device.
  [[nodiscard]] virtual std::vector<DeviceInfo> List() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Backend> Open(int index) const = 0;
};

}  // namespace jebena

// The one symbol that is looked up in a plug-in.
extern "C" const jebena::PlugIn* JebenaPlugIn();
