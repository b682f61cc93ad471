// When a checkpoint is due. Clocks decide only that, and never change a result.
#pragma once

#include <chrono>
#include <functional>
#include <utility>

namespace jebena {

class Stopwatch {
 public:
  [[nodiscard]] double Seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  // The same, and it starts again.
  double Lap() { return std::exchange(*this, {}).Seconds(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

class CheckpointTimer {
 public:
  explicit CheckpointTimer(double interval_seconds) : interval_(interval_seconds) {}

  [[nodiscard]] bool IsDue() const { return since_last_.Seconds() >= interval_; }
  // Whether checkpoints have so far taken under a second and a hundredth of the run.
  [[nodiscard]] bool IsAffordable() const { return spent_ < 1 + run_.Seconds() / 100; }

  void Time(const std::function<void()>& save) {
    since_last_ = {};
    save();
    spent_ += since_last_.Lap();
  }

 private:
  double interval_;
  double spent_ = 0;
  Stopwatch run_;
  Stopwatch since_last_;
};

}  // namespace jebena
