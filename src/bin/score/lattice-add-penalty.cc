#include "cli/program.h"
#include "decode/lattice-weighting.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Add a cost for each word to the graph costs of lattices.",
                  "lattice-add-penalty --word-ins-penalty=0.5 ark:lat.ark ark:penalised.ark");
  LatticeWeighting weighting;
  program.options().Bind("word-ins-penalty", weighting.word_penalty, "The cost of a word");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    weighting.Validate();
    TransformTable<Lattice>(input, output, [&](const std::string&, Lattice& lattice) {
      weighting.Apply(lattice);
      return std::move(lattice);
    });
  });
}
