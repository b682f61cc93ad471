#include "train/fit/stop-request.h"

#include <atomic>

namespace jebena {
namespace {

std::atomic<bool>& Flag() {
  static std::atomic<bool> flag = false;
  return flag;
}

void Note(int /*signal*/) { Flag() = true; }

}  // namespace

StopRequest::StopRequest() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    earlier_handlers_[i] = std::signal(kSignals[i], Note);
    if (earlier_handlers_[i] == SIG_IGN) std::signal(kSignals[i], SIG_IGN);  // As under nohup.
  }
}

StopRequest::~StopRequest() {
  for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], earlier_handlers_[i]);
}

bool StopRequest::IsPending() { return Flag(); }

}  // namespace jebena
