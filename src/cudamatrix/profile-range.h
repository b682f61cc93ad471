#pragma once

namespace jebena {

// An NVTX range in the domain `jebena` that lasts as long as this object. With no profiler
// attached it costs nanoseconds; in a build without NVTX, nothing.
class ProfileRange {
 public:
  explicit ProfileRange(const char* name);
  ProfileRange(const ProfileRange&) = delete;
  ProfileRange& operator=(const ProfileRange&) = delete;
  ~ProfileRange();  // NOLINT(performance-trivially-destructible): it is not, with NVTX.
};

}  // namespace jebena
