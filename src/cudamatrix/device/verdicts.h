// What the first-use check has found, in a file for each part of it. A file is replaced whole, so
// jobs may check and read at the same time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cudamatrix/plug-in.h"

namespace jebena {

struct Verdict {
  std::optional<std::string> difference;  // From the CPU.
};

class Verdicts {
 public:
  // Those of this build, on this device with its driver and libraries.
  explicit Verdicts(const DeviceInfo& device);

  [[nodiscard]] std::optional<Verdict> Find(std::string_view part) const;
  // A folder that cannot be written only costs time, so that is no error.
  void Remember(std::string_view part, const Verdict& verdict);

 private:
  [[nodiscard]] std::filesystem::path FileOf(std::string_view part) const;

  std::optional<std::filesystem::path> folder_;
  uint64_t key_;
};

}  // namespace jebena
