// Writes Chrome's trace-event JSON, which Perfetto opens. Events go to the file as they come, so a
// long trace takes no more memory than a short one.
#pragma once

#include <chrono>
#include <string_view>

#include "io/output.h"

namespace jebena {

class TraceWriter {
 public:
  explicit TraceWriter(std::string_view file);

  // In any order: a viewer nests events by their times.
  void Add(std::string_view name, std::chrono::nanoseconds start, std::chrono::nanoseconds length);

  // Without this call there is no new file.
  void Commit();

 private:
  Output output_;
  std::string_view separator_;
};

}  // namespace jebena
