// What a GPU has launched, by the kernel's name: for counting a step, and for timing its kernels.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace jebena {

struct LaunchTally {
  struct Total {
    int64_t launches = 0;
    int64_t groups = 0;  // 0 for a library's kernels.
    // Of the dense operands. One that is both read and written counts twice.
    int64_t bytes = 0;
    double seconds = 0;
  };

  // If so, the host waits before and after each launch, so the times include its latency.
  bool measures_time = false;
  std::map<std::string, Total> totals;
  // If it has a value, CUDA adds the time from the start to the end of each graph, or of the
  // launches in its place, whenever the host synchronises.
  std::optional<double> busy_seconds;
};

}  // namespace jebena
