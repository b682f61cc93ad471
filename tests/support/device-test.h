#pragma once

#include <gtest/gtest.h>

#include <string>

#include "support/devices.h"

namespace jebena {

// The fixture of tests whose parameter names a device. They are skipped where it is missing.
class DeviceTest : public testing::TestWithParam<std::string> {
 public:
  // For INSTANTIATE_TEST_SUITE_P. tools/gpu-check selects tests by the device in their names.
  static std::string Name(const testing::TestParamInfo<std::string>& test) { return test.param; }

 protected:
  void SetUp() override {
    if (backend_ == nullptr) GTEST_SKIP() << "there is no " << GetParam() << " device";
  }

  Backend* const backend_ = SharedBackend(GetParam());
};

}  // namespace jebena
