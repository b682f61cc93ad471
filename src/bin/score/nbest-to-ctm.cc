#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/lattice-paths.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write the times of words, as lines `utt 1 start duration word`.\n"
      "Each lattice must be word-aligned, and have one path.",
      "lattice-1best ark:aligned.ark ark:- | nbest-to-ctm ark:- -");
  const auto& frame_shift = program.Option(
      "frame-shift", 0.01F, "Seconds per frame of the lattices; usually 0.03 for a chain model");
  const auto& precision = program.Option("precision", 2, "Decimals, unless frames need more");
  const auto& prints_silence = program.Option("print-silence", false, "Also arcs without a word");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("ctm-out");

  return program.Run(argc, argv, [&] {
    const int needed = frame_shift < 0.001F ? 4 : frame_shift < 0.01F ? 3 : 0;
    TableReader<Lattice> lattices(input);
    CtmWriter writer(output, frame_shift, std::max(precision, needed));
    ForEachEntry(lattices, [&](const std::string& key, const Lattice& lattice) {
      const LinearPath path = LinearPath::Of(lattice);
      int start = 0;
      for (const auto& [word, weight, to] : path.arcs) {
        const int frames = Size(weight.ids);
        if (word != kEpsilon || prints_silence)
          writer.Write(key, start, frames, std::to_string(word));
        start += frames;
      }
      if (!path.final_weight.ids.empty()) {
        Warn("The lattice of {} is not word-aligned; see lattice-align-words", Quote(key));
      }
    });
    writer.Commit();
  });
}
