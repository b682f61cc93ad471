#pragma once

#include <chrono>

#include "cudamatrix/backend.h"

namespace jebena {

// Names the work that is queued while this object lives: for NVIDIA's tools, as an NVTX range in
// the domain `jebena`, and for the back end's Profiler. With neither attached it costs nanoseconds.
class ProfileRange {
 public:
  // `name` must outlive this object.
  ProfileRange(Backend& backend, const char* name);
  ProfileRange(const ProfileRange&) = delete;
  ProfileRange& operator=(const ProfileRange&) = delete;
  // A profiler waits for the device and writes its trace, and either can fail.
  ~ProfileRange() noexcept(false);

 private:
  Profiler* profiler_;
  const char* name_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace jebena
