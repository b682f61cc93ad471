// What the mock has been asked to do so far. A program finds it with dlsym().
#pragma once

#include <cstdint>

namespace jebena::mock {

inline constexpr const char* kCountsSymbol = "mock_counts";
inline constexpr unsigned kMultiprocessors = 132;  // Of an H100.

struct Counts {
  // Of kernels and of the libraries' calls, whether or not a graph replays them.
  int64_t launches = 0;
  int64_t small_kernels = 0;  // With fewer blocks than there are multiprocessors.
  int64_t launches_outside_graphs = 0;
  int64_t captures = 0;
  int64_t waits = 0;
  int64_t transferred_bytes = 0;  // Between host and GPU, either way.
};

}  // namespace jebena::mock
