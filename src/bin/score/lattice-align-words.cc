#include "bin/score/align-words.h"
#include "cli/program.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Give each word of a lattice exactly its own frames, by the positions of the phones.",
      "lattice-align-words vosk/graph/phones/word_boundary.int vosk/am/final.mdl "
      "ark:vosk-lat.ark ark:aligned.ark");
  WordAlignmentRun run;
  run.Bind(program.options());
  program.options().Bind("silence-label", run.options.silence_label, "The label of a pause");
  const auto& boundaries_name = program.Argument("word-boundary");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    const auto boundaries = WordBoundaries::Read(boundaries_name);
    const auto model = ReadObject<TransitionModel>(model_name);
    run.Run(input, output, [&](const Lattice& lattice) {
      return AlignWords(lattice, model, boundaries, run.options);
    });
  });
}
