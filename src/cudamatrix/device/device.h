// Chooses the device that a program computes on.
#pragma once

#include <memory>
#include <string>

#include "base/options.h"
#include "cudamatrix/backend.h"
#include "cudamatrix/plug-in.h"

namespace jebena {

struct DeviceOptions {
  // Also accepts the options that only tune Kaldi's compiler and allocator.
  void Bind(Options& options);
  // Only --use-gpu and --device.
  void BindChoice(Options& options);

  std::string use_gpu;
  std::string device;
  bool prefers_gpu = true;  // When neither of those is given.
  std::string precision = "f32";
  int num_threads = 1;  // Recipes run many jobs at once.
  CudaOptions cuda;
  bool checks_first_use = true;  // Tests turn it off, to see a device's faults for themselves.
  // Kaldi's ways to say --precision=tf32 and f16.
  bool cuda_use_tf32_compute = false;
  bool cuda_use_tensor_cores = false;
};

// The id of the device that the options lead to, such as "cuda:0". Throws if there is none.
std::string ChooseDevice(const DeviceOptions& options);

// How many GPUs the options let a program choose from; 0 if it would compute on none. It takes
// none.
int CountGpus(const DeviceOptions& options);

struct OpenedDevice {
  std::unique_ptr<Backend> backend;
  Precision precision;  // The one that was asked for, or f32 if the device lacks it.
};

// Logs the device that it opens. Any but the CPU must pass first-use-check.h.
OpenedDevice OpenDevice(const DeviceOptions& options);

}  // namespace jebena
