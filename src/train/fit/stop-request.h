// SIGTERM, which is how Slurm announces pre-emption, and the terminal's SIGINT and SIGHUP.
#pragma once

#include <array>
#include <csignal>

namespace jebena {

// While one lives, these signals are only noted, so that the program can stop at a good place.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  [[nodiscard]] static bool IsPending();

 private:
  static constexpr std::array kSignals = {SIGTERM, SIGINT, SIGHUP};

  std::array<void (*)(int), kSignals.size()> earlier_handlers_{};
};

}  // namespace jebena
