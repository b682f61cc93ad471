// --profile: times the ProfileRanges of one back end, for a table or a trace. It waits for the
// device at both ends of a range, so that queued work counts for the range that queued it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "cudamatrix/backend.h"
#include "io/trace-writer.h"

namespace jebena {

struct ProfileOptions {
  void Bind(Options& options);

  // Absent for no profile, empty for a table, or the name of a trace file.
  std::optional<std::string> destination;
};

class Profiler {
 public:
  using Clock = std::chrono::steady_clock;

  // Attaches itself to the back end for as long as it lives, if the options ask for a profile.
  Profiler(Backend& backend, const ProfileOptions& options);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  // Prints the table, or gives the trace its name.
  void Finish();

 private:
  friend class ProfileRange;

  struct Total {
    Clock::duration time{};
    int64_t ranges = 0;
  };

  // Waits for the device, and returns the time.
  Clock::time_point WhenIdle();
  void EndRange(std::string_view name, Clock::time_point start);
  void PrintTable(Clock::duration whole_run) const;

  Backend& backend_;
  Clock::time_point start_ = Clock::now();
  std::optional<TraceWriter> trace_;
  std::map<std::string, Total> totals_;
};

}  // namespace jebena
