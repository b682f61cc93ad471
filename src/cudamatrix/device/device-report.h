// What nnet-devices prints.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cudamatrix/device/families.h"

namespace jebena {

class DeviceReport {
 public:
  // Loads every back end. `chosen` is the id of the device to mark.
  explicit DeviceReport(std::string chosen);

  enum class Scope { kAllDevices, kChosenDevice };
  void RunSelfTests(Scope scope);
  [[nodiscard]] bool AllPassed() const;

  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;

 private:
  [[nodiscard]] std::string Text(const DeviceInfo& device) const;

  std::string chosen_;
  std::vector<DeviceFamily> families_;
  std::map<std::string, std::string> verdicts_;  // By id: "passed", or what went wrong.
};

}  // namespace jebena
