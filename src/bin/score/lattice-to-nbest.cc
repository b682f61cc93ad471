#include "cli/program.h"
#include "decode/lattice-paths.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write the best paths of each lattice, as KEY-1, KEY-2 and so on.\n"
      "Silence joins the word before it, so align words after this program.",
      "lattice-to-nbest --n=10 ark:lat.ark ark:nbest.ark");
  PathScales scales;
  scales.Bind(program.options());
  const auto& count = program.Option("n", 1, "The most paths of a lattice");
  const auto& draws = program.Option("random", false, "Draw paths at random, and without costs");
  const auto& seed = program.Option("srand", 0, "The seed of that");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(count > 0, "--n must be positive, found {}", count);
    scales.RequireNonZero();
    TableReader<Lattice> lattices(input);
    TableWriter<Lattice> writer(output);
    ForEachEntry(lattices, [&](const std::string& key, const Lattice& lattice) {
      int number = 0;
      const auto write = [&](const Lattice& path) {
        writer.Write(fmt::format("{}-{}", key, ++number), LinearPath::Of(path).JoinedToWords());
      };
      if (draws) {
        for (Random random(DeriveSeed(seed, key)); number < count;)
          write(RandomPath(lattice, random));
      } else {
        std::ranges::for_each(BestPaths(lattice, count, scales), write);
      }
    });
    writer.Commit();
  });
}
