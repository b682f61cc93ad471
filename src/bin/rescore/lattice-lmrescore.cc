#include "bin/rescore/rescore-table.h"
#include "cli/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Add the costs of a grammar to those of lattices, or take them out.\n"
      "The grammar is an FST with the words as inputs, and with epsilons on its back-off arcs.",
      "lattice-lmrescore --lm-scale=-1 ark:lat.ark G.fst ark:bare.ark");
  const auto& scale = program.Option("lm-scale", 1.0F, kLmScaleHelp);
  program.options().Ignore("num-states-cache");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& grammar_name = program.Argument("grammar-fst");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    auto grammar = ReadObject<FlatWfst>(grammar_name);
    auto model = WithContext(grammar_name, [&] { return GrammarScorer(std::move(grammar)); });
    RescoreTable(input, output, model, scale);
  });
}
