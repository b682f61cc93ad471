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
  trace.Add("d\xff", 1s, 0s);
  trace.Commit();

  EXPECT_EQ(folder.Read("trace.json"), R"({"traceEvents":[
{"name":"a\"b\\c\n","ph":"X","pid":1,"tid":1,"ts":1.5,"dur":2000.0},
{"name":"d�","ph":"X","pid":1,"tid":1,"ts":1000000.0,"dur":0.0}
]}
)");
}

}  // namespace
}  // namespace jebena
