// Chooses the device that a program computes on.
#pragma once

#include <memory>
#include <string>

#include "base/options.h"
#include "cudamatrix/backend.h"

namespace jebena {

struct DeviceOptions {
  // Also accepts the options that only tune Kaldi's compiler and allocator.
  void Bind(Options& options);

  std::string use_gpu;
  std::string device;
  std::string precision = "f32";
  int num_threads = 1;  // Recipes run many jobs at once.
};

// Logs the device that it opens.
std::unique_ptr<Backend> OpenDevice(const DeviceOptions& options);

}  // namespace jebena
