#include "cli/program.h"
#include "decode/lattice-weighting.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Scale the costs of lattices.",
                  "lattice-scale --acoustic-scale=10 ark:lat.ark ark:scaled.ark");
  LatticeWeighting weighting;
  Options& options = program.options();
  options.Bind("acoustic-scale", weighting.acoustic_scale, "Of the acoustic costs");
  const auto& inverse = program.Option("inv-acoustic-scale", 1.0F, "Or divide them by this");
  options.Bind("lm-scale", weighting.graph_scale, "Of the graph costs");
  options.Bind("acoustic2lm-scale", weighting.acoustic_to_graph,
               "Add this times the old acoustic cost to the graph cost");
  options.Bind("lm2acoustic-scale", weighting.graph_to_acoustic,
               "Add this times the old graph cost to the acoustic cost");
  const auto& compact = program.Option("write-compact", true, "Write the compact form");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(weighting.acoustic_scale == 1 || inverse == 1,
            "give --acoustic-scale or --inv-acoustic-scale, not both");
    weighting.acoustic_scale /= inverse;
    weighting.Validate();
    TransformTable<Lattice, LatticeInForm>(
        input, output, [&](const std::string&, Lattice& lattice) {
          weighting.Apply(lattice);
          return LatticeInForm{lattice, LatticeInForm::CompactIf(compact)};
        });
  });
}
