// Compares a device with the CPU, the first time that a build meets it and its driver: first the
// shared kernels with plain GEMM, and then each of the vendor's paths.
//
// Only a comparison is remembered. An error, such as a full memory, may not come again.
#pragma once

#include <string>
#include <vector>

#include "cudamatrix/device/families.h"

namespace jebena {

struct DeviceSetup {
  CudaOptions cuda;
  Precision precision = Precision::kFloat;
};

enum class Checking { kOnFirstUse, kAgain };

// Switches off in `setup` what disagrees or fails, and returns a message for each. Throws if the
// device must not be used at all.
std::vector<std::string> CheckDevice(const DeviceFamily& family, int index, DeviceSetup& setup,
                                     Checking checking = Checking::kOnFirstUse);

}  // namespace jebena
