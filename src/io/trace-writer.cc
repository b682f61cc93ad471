#include "io/trace-writer.h"

#include "base/json.h"

namespace jebena {
namespace {

double Microseconds(std::chrono::duration<double, std::micro> time) { return time.count(); }

}  // namespace

// The brackets around the events are written here, as the library cannot stream an array.
TraceWriter::TraceWriter(std::string_view file) : output_(file) {
  output_.Write(R"({"traceEvents":[)");
}

void TraceWriter::Add(std::string_view name, std::chrono::nanoseconds start,
                      std::chrono::nanoseconds length) {
  output_.Write(separator_);
  output_.Write("\n");
  output_.Write(JsonText({{"name", name},
                          {"ph", "X"},
                          {"pid", 1},
                          {"tid", 1},
                          {"ts", Microseconds(start)},
                          {"dur", Microseconds(length)}}));
  separator_ = ",";
}

void TraceWriter::Commit() {
  output_.Write("\n]}\n");
  output_.Commit();
}

}  // namespace jebena
