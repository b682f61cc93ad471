#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/time-span-codec.h"
#include "io/table-lookup.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write times and confidences, as lines `utt 1 start duration word confidence`.\n"
      "The lattices must be word-aligned. Before the CTM file may come a table of words to start\n"
      "from, and one of their times, which has no effect.",
      "lattice-to-ctm-conf ark:aligned.ark -");
  MbrOptions options;
  options.scales.Bind(program.options());
  const auto& inverse = program.Option("inv-acoustic-scale", 1.0F, "Divides the acoustic costs");
  program.options().Bind("decode-mbr", options.improves_words,
                         "Choose the words with the fewest expected errors");
  program.options().Bind("print-silence", options.keeps_silence, "Also write the gaps, as word 0");
  const auto& frame_shift = program.Option(
      "frame-shift", 0.01F, "Seconds per frame of the lattices; usually 0.03 for a chain model");
  const auto& decimals = program.Option("confidence-digits", 2, "Decimals of all three numbers");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& rest = program.Arguments("ctm-out");

  return program.Run(argc, argv, [&] {
    Require(rest.size() <= 3, "expected at most the words, their times and the CTM file");
    Require(!IsTableSpecifier(rest.back()), "{}: the CTM file is no table", rest.back());
    options.scales.SetInverseAcoustic(inverse);
    TableReader<Lattice> lattices(input);
    std::optional<TableLookup<std::vector<int>>> words;
    std::optional<TableLookup<std::vector<TimeSpan>>> times;
    if (rest.size() > 1 && !rest[0].empty()) words.emplace(rest[0]);
    if (rest.size() > 2 && !rest[1].empty()) times.emplace(rest[1]);
    CtmWriter writer(rest.back(), frame_shift, decimals);
    ForEachEntry(lattices, [&](const std::string& key, const Lattice& lattice) {
      if (times) times->At(key);
      const MbrResult result =
          DecodeMbr(lattice, options, words ? std::optional(words->At(key)) : std::nullopt);
      for (const auto& [word, confidence, time] : result.words) {
        writer.Write(key, time.begin, time.end - time.begin, std::to_string(word), confidence);
      }
    });
    if (words) words->Close();
    if (times) times->Close();
    writer.Commit();
  });
}
