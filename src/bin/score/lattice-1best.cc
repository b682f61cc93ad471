#include "cli/program.h"
#include "decode/lattice-paths.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Reduce each lattice to its best path, which keeps its unscaled costs.",
                  "lattice-1best --lm-scale=1.2 ark:lat.ark ark:best.ark");
  PathScales scales;
  scales.Bind(program.options());
  const auto& penalty =
      program.Option("word-ins-penalty", 0.0F, "Added for each word, unless it is negative");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    scales.word_penalty = std::max(penalty, 0.0F);
    scales.RequireNonZero();
    TransformTable<Lattice>(input, output, [&](const std::string&, const Lattice& lattice) {
      return BestPaths(lattice, 1, scales).front();
    });
  });
}
