#include "bin/score/align-words.h"
#include "cli/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Give each word of a lattice exactly its own frames, by the lexicon.\n"
      "A path that can be read in several ways becomes several paths.",
      "lattice-align-words-lexicon lang/phones/align_lexicon.int 1.mdl ark:lat.ark "
      "ark:aligned.ark");
  WordAlignmentRun run;
  run.Bind(program.options());
  const auto& copies =
      program.Option("output-if-empty", false, "Copy a lattice of which no path can be aligned");
  program.options().Ignore("allow-duplicate-paths");
  const auto& lexicon_name = program.Argument("align-lexicon");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    const std::vector<Pronunciation> lexicon = ReadPronunciations(lexicon_name);
    const auto aligner = WithContext(lexicon_name, [&] { return LexiconAligner(lexicon); });
    const auto model = ReadObject<TransitionModel>(model_name);
    run.Run(input, output, [&](const Lattice& lattice) {
      WordLattice aligned = aligner.Align(lattice, model, run.options);
      if (aligned.lattice.empty() && copies) aligned.lattice = lattice;
      return aligned;
    });
  });
}
