#include "io/progress.h"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>

#include "base/status-line.h"

namespace jebena {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kSilence{1};
constexpr Seconds kInterval{0.2};

struct Pass {
  std::string table;
  Clock::time_point start = Clock::now();
  Seconds next_report = kSilence;
  int64_t entries = 0;
  int logged_percent = 0;
};

struct Watch {
  const char* const logged_table = std::getenv("JEBENA_PROGRESS");
  const bool is_on = logged_table != nullptr || HasStatusLine();
  std::mutex mutex;
  std::optional<Pass> pass;
};

Watch& TheWatch() {
  static Watch watch;
  return watch;
}

std::string Minutes(Seconds time) {
  const auto seconds = static_cast<int64_t>(time.count());
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

void Report(Pass& pass, const Input& table, Seconds spent) {
  const std::optional<int64_t> bytes_left = table.BytesLeft();
  if (!bytes_left) {
    // An earlier program of the pipe may know more, so it gets the first try at the line.
    if (spent < 2 * kSilence) return;
    ShowStatus(fmt::format("{} entries in {}, from {}", pass.entries, Minutes(spent), pass.table));
    return;
  }
  const double ratio = static_cast<double>(*bytes_left) / static_cast<double>(table.offset());
  const int percent = static_cast<int>(100 / (1 + ratio));
  ShowStatus(fmt::format("{}%, {} left, {} entries from {}", percent, Minutes(spent * ratio),
                         pass.entries, pass.table));
  const char* logged_table = TheWatch().logged_table;
  if (logged_table != nullptr && pass.table == logged_table && percent > pass.logged_percent) {
    std::ofstream(pass.table + ".progress", std::ios::app) << percent << '\n';
    pass.logged_percent = percent;
  }
}

}  // namespace

void NoteProgress(const Input& table) {
  Watch& watch = TheWatch();
  if (!watch.is_on) return;
  const std::scoped_lock lock(watch.mutex);
  if (!watch.pass) watch.pass = Pass{.table = table.name()};
  Pass& pass = *watch.pass;
  if (pass.table != table.name()) return;
  ++pass.entries;
  const Seconds spent = Clock::now() - pass.start;
  if (spent < pass.next_report) return;
  pass.next_report = spent + kInterval;
  Report(pass, table, spent);
}

void NoteSeconds(double seconds) {
  if (const char* table = TheWatch().logged_table; table != nullptr && seconds > 0)
    std::ofstream(fmt::format("{}.seconds", table), std::ios::app) << std::llround(seconds) << '\n';
}

void EndProgress(const Input& table) {
  Watch& watch = TheWatch();
  const std::scoped_lock lock(watch.mutex);
  if (!watch.pass || watch.pass->table != table.name()) return;
  watch.pass.reset();
  ReleaseStatusLine();
}

}  // namespace jebena
