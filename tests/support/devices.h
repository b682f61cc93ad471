#pragma once

#include <map>
#include <memory>
#include <string>

#include "cudamatrix/device/device.h"
#include "cudamatrix/device/families.h"
#include "support/forwarding-backend.h"

namespace jebena {

// "decomposed" is the CPU with primitives only. Null if the machine has no such device. Opening a
// GPU takes long, so the tests share it. It is never closed: drivers may be gone by the time that
// static objects are destroyed.
inline Backend* SharedBackend(const std::string& device,
                              int threads = 1) {  // NOLINT(misc-no-recursion)
  static auto& open = *new std::map<std::pair<std::string, int>, std::unique_ptr<Backend>>;
  const auto [place, is_new] = open.try_emplace({device, device == "cpu" ? threads : 1});
  if (is_new && device == "decomposed") {
    place->second = std::make_unique<ForwardingBackend>(*SharedBackend("cpu"));
  } else if (is_new && !DeviceFamily(device).devices().empty()) {
    place->second =
        OpenDevice({.device = device, .num_threads = threads, .checks_first_use = false}).backend;
  }
  return place->second.get();
}

}  // namespace jebena
