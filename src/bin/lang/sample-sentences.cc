#include <cmath>

#include "base/random.h"
#include "cli/program.h"
#include "fst/flat-wfst.h"
#include "io/table-writer.h"

using namespace jebena;

namespace {

constexpr size_t kMaxWords = 30;
constexpr int kMaxSteps = 10'000;

// The probabilities at each state are made to sum to 1.
std::vector<int> Walk(const FlatWfst& graph, Random& random) {
  std::vector<int> words;
  for (int state = graph.start, steps = 0; steps < kMaxSteps && words.size() < kMaxWords; ++steps) {
    double total = std::exp(-graph.final_costs[state]);
    for (const Wfst::Arc& arc : graph.ArcsOf(state)) total += std::exp(-arc.cost);
    double left = total * random.Uniform();
    const std::span<const Wfst::Arc> arcs = graph.ArcsOf(state);
    const auto chosen = std::ranges::find_if(
        arcs, [&](const Wfst::Arc& arc) { return (left -= std::exp(-arc.cost)) <= 0; });
    if (chosen == arcs.end()) break;
    if (chosen->output != kEpsilon) words.push_back(chosen->output);
    state = chosen->to;
  }
  return words;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Draw sentences from a grammar or a decoding graph, and write the numbers of their words.\n"
      "Empty ones are left out.",
      "sample-sentences --count=3 HCLG.fst ark,t:-");
  const auto& count = program.Option("count", 100, "How many to draw");
  const auto& seed = program.Option("srand", 0, "The seed of the random choices");
  const auto& input = program.Argument("graph-in");
  const auto& output = program.Argument("ids-wspecifier");

  return program.Run(argc, argv, [&] {
    const auto graph = ReadObject<FlatWfst>(input);
    Require(graph.start != Wfst::kNoState, "{}: the graph is empty", input);
    TableWriter<std::vector<int>> writer(output);
    for (int number = 1; number <= count; ++number) {
      Random random(DeriveSeed(seed, number));
      const std::vector<int> words = Walk(graph, random);
      if (!words.empty()) writer.Write(fmt::format("sample-{}", number), words);
    }
    writer.Commit();
  });
}
