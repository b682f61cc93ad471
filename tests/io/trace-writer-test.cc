#include "io/trace-writer.h"

#include <gmock/gmock.h>

#include "support/scratch-folder.h"

namespace jebena {
namespace {

using namespace std::chrono_literals;

TEST(TraceWriter, EscapesNamesAndCountsInMicroseconds) {
  const ScratchFolder folder;
  TraceWriter trace(folder.Path("trace.json"));
  trace.Add("a\"b\\c\n", 1500ns, 2ms);
  trace.Add("d", 1s, 0s);
  trace.Commit();

  EXPECT_EQ(folder.Read("trace.json"), R"({"traceEvents":[
{"name":"a\u0022b\u005cc\u000a","ph":"X","pid":1,"tid":1,"ts":1.500,"dur":2000.000},
{"name":"d","ph":"X","pid":1,"tid":1,"ts":1000000.000,"dur":0.000}
]}
)");
}

}  // namespace
}  // namespace jebena
