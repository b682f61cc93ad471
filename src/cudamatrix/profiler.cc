#include "cudamatrix/profiler.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/text.h"

namespace jebena {

void ProfileOptions::Bind(Options& options) {
  options.Bind("profile", destination,
               "Alone: print the time per node and pass. With FILE.json: write a trace");
}

Profiler::Profiler(Backend& backend, const ProfileOptions& options) : backend_(backend) {
  if (!options.destination) return;
  if (const std::string& file = *options.destination; !file.empty()) {
    Require(file.ends_with(".json"), "--profile: expected no value or FILE.json, found {}",
            Quote(file));
    trace_.emplace(file);
  }
  backend_.set_profiler(this);
}

Profiler::~Profiler() { backend_.set_profiler(nullptr); }

void Profiler::Finish() {
  if (trace_) {
    trace_->Commit();
  } else if (backend_.profiler() == this) {
    PrintTable(WhenIdle() - start_);
  }
}

Profiler::Clock::time_point Profiler::WhenIdle() {
  backend_.Synchronize();
  return Clock::now();
}

void Profiler::EndRange(std::string_view name, Clock::time_point start) {
  const Clock::duration time = WhenIdle() - start;
  if (trace_) return trace_->Add(name, start - start_, time);
  Total& total = totals_[std::string(name)];
  total.time += time;
  ++total.ranges;
}

void Profiler::PrintTable(Clock::duration whole_run) const {
  using Seconds = std::chrono::duration<double>;
  std::vector<std::pair<std::string, Total>> rows = {{"whole run", {whole_run, 1}}};
  rows.insert(rows.end(), totals_.begin(), totals_.end());
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return -row.second.time; });
  PrintLine(fmt::format("{:>12} {:>7} {:>9}  {}", "seconds", "share", "count", "range"));
  for (const auto& [name, total] : rows) {
    PrintLine(fmt::format("{:12.6f} {:6.1f}% {:9}  {}", Seconds(total.time).count(),
                          100 * (Seconds(total.time) / whole_run), total.ranges, name));
  }
}

}  // namespace jebena
