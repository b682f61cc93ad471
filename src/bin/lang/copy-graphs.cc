#include "cli/program.h"
#include "fst/wfst-codec.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy a table of graphs, to change its form or to give it an index.",
                  "copy-graphs ark:graphs.ark ark,scp:copy.ark,copy.scp");
  const auto& input = program.Argument("graphs-rspecifier");
  const auto& output = program.Argument("graphs-wspecifier");

  return program.Run(argc, argv, [&] {
    TransformTable<Wfst>(input, output, [](const auto&, Wfst& graph) { return std::move(graph); });
  });
}
