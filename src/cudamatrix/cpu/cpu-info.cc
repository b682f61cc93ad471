#include <unistd.h>

#include <fstream>

#include "base/text.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/cpu/kernels.h"
#include "cudamatrix/cpu/threads.h"

namespace jebena {

DeviceInfo DescribeCpu() {
  DeviceInfo info{.name = "CPU",
                  .details = std::string(cpu::InstructionSet()),
                  .compute_units = cpu::Threads(0).count(),
                  .global_memory_bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE)};
  // The first processor's lines end at a blank one. Which of them exist depends on its make.
  std::ifstream file("/proc/cpuinfo");
  for (std::string text; std::getline(file, text) && !text.empty();) {
    const std::string_view line = text;
    const size_t colon = line.find(':');
    const std::string_view key = Trim(line.substr(0, colon));
    const std::string_view value = Trim(line.substr(colon + 1));
    if (key == "model name") info.name = value;
    if (key == "vendor_id") info.vendor = value;
    if (key == "cpu MHz") info.clock_mhz = static_cast<int>(TryParse<double>(value).value_or(0));
  }
  return info;
}

}  // namespace jebena
