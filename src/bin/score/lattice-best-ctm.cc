#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/lattice-weighting.h"
#include "decode/words/heard-words.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write each best path's words, as lines `utt 1 start duration word confidence`.\n"
      "The lattices need not be word-aligned. Words that were spelled in pieces are joined.",
      "lattice-best-ctm lang/phones/align_lexicon.int lang/words.txt 1.mdl ark:aligned.ark -");
  const auto& acoustic_scale = program.Option("acoustic-scale", 1.0F, "As in the decoding");
  const auto& frame_shift = program.Option(
      "frame-shift", 0.01F, "Seconds per frame of the lattices; usually 0.03 for a chain model");
  const auto& lexicon = program.Argument("align-lexicon");
  const auto& words = program.Argument("words.txt");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("ctm-out");

  return program.Run(argc, argv, [&] {
    const auto model = ReadObject<TransitionModel>(model_name);
    const LatticeReader reader(model, lexicon, words);
    TableReader<Lattice> lattices(input);
    CtmWriter writer(output, frame_shift);
    ForEachEntry(lattices, [&](const std::string& key, Lattice& lattice) {
      LatticeWeighting{.acoustic_scale = acoustic_scale}.Apply(lattice);
      for (const auto& [word, start, end, confidence] : reader.BestWords(lattice))
        writer.Write(key, start, end - start, word, confidence);
    });
    writer.Commit();
  });
}
