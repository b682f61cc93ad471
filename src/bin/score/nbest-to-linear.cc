#include "cli/program.h"
#include "decode/best-path.h"
#include "decode/lattice-paths.h"
#include "io/optional-table.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write the alignments, words and costs of lattices that have one path each.\n"
      "An empty argument leaves that table out.",
      "lattice-to-nbest --n=3 ark:lat.ark ark:- | nbest-to-linear ark:- '' ark,t:-");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& ids_name = program.Argument("alignments-wspecifier");
  const auto& words_name = program.OptionalArgument("words-wspecifier");
  const auto& graph_name = program.OptionalArgument("graph-costs-wspecifier");
  const auto& acoustic_name = program.OptionalArgument("acoustic-costs-wspecifier");

  return program.Run(argc, argv, [&] {
    TableReader<Lattice> lattices(input);
    OptionalTable<std::vector<int>> ids(ids_name);
    OptionalTable<std::vector<int>> words(words_name);
    OptionalTable<float> graph_costs(graph_name);
    OptionalTable<float> acoustic_costs(acoustic_name);
    ForEachEntry(lattices, [&](const std::string& key, const Lattice& lattice) {
      const Path path = BestPath(LinearPath::Of(lattice).JoinedToWords());
      ids.Write(key, path.weight.ids);
      words.Write(key, path.words);
      graph_costs.Write(key, path.weight.graph);
      acoustic_costs.Write(key, path.weight.acoustic);
    });
    CommitTogether(ids, words, graph_costs, acoustic_costs);
  });
}
