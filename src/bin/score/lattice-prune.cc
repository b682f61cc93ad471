#include "cli/program.h"
#include "decode/lattice-paths.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Remove the arcs of lattices that lie on no path near the best.",
                  "lattice-prune --beam=2 ark:lat.ark ark:pruned.ark");
  PathScales scales;
  program.options().Bind("acoustic-scale", scales.acoustic, "Of the acoustic costs");
  const auto& inverse = program.Option("inv-acoustic-scale", 1.0F, "Or divide them by this");
  const auto& beam = program.Option("beam", 10.0F, "Keep the paths within this of the best");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(beam > 0, "--beam must be positive, found {}", beam);
    scales.SetInverseAcoustic(inverse);
    scales.RequireNonZero();
    TransformTable<Lattice>(input, output, [&](const std::string&, Lattice& lattice) {
      return Pruned(std::move(lattice), beam, scales);
    });
  });
}
