#include "cli/program.h"
#include "decode/lattice-weighting.h"
#include "decode/path-writer.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Write the words and the alignment of the best path of each lattice.",
                  "lattice-best-path --lm-scale=1.2 --word-ins-penalty=0.5 ark:lat.ark ark,t:-");
  LatticeWeighting weighting;
  program.options().Bind("acoustic-scale", weighting.acoustic_scale, "Of the acoustic costs");
  program.options().Bind("lm-scale", weighting.graph_scale, "Of the graph costs");
  program.options().Bind("word-ins-penalty", weighting.word_penalty,
                         "Added for each word, after scaling");
  const auto& symbol_table =
      program.Option("word-symbol-table", "", "Also log the words, from this table");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& words = program.OptionalArgument("words-wspecifier");
  const auto& alignments = program.OptionalArgument("alignments-wspecifier");

  return program.Run(argc, argv, [&] {
    weighting.Validate();
    TableReader<Lattice> lattices(input);
    PathWriter writer(words, alignments, symbol_table);
    ForEachEntry(lattices, [&](const std::string& key, Lattice& lattice) {
      weighting.Apply(lattice);
      writer.Write(key, BestPath(lattice));
    });
    writer.Commit();
  });
}
