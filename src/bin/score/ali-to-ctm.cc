#include "base/log.h"
#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/words/heard-words.h"
#include "io/table-lookup.h"
#include "io/tally.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The lexicon has lines `word word phone...` in numbers. Word 0 is optional silence, and is not
written. If a partial result ends inside a word, that word ends with the audio, and there is a
warning.
)";

int main(int argc, char** argv) {
  Program program("Write when each word was said, as lines `utt 1 start duration word`.",
                  "ali-to-ctm --word-symbol-table=lang/words.txt "
                  "lang/phones/align_lexicon.int 1.mdl ark:best.ali "
                  "ark:best.words -",
                  kNotes);
  const auto& frame_shift = program.Option(
      "frame-shift", 0.01F, "Seconds per frame of the alignments; usually 0.03 for a chain model");
  const auto& symbol_table =
      program.Option("word-symbol-table", "", "Write words from this table, in place of numbers");
  const auto& lexicon = program.Argument("align-lexicon");
  const auto& model_name = program.Argument("model");
  const auto& alignments_name = program.Argument("alignments-rspecifier");
  const auto& words_name = program.Argument("words-rspecifier");
  const auto& output = program.Argument("ctm-out");

  return program.Run(argc, argv, [&] {
    const WordTimer timer(ReadPronunciations(lexicon));
    const auto model = ReadObject<TransitionModel>(model_name);
    std::optional<SymbolTable> symbols;
    if (!symbol_table.empty()) symbols = SymbolTable::Read(symbol_table);
    TableReader<std::vector<int>> alignments(alignments_name);
    TableLookup<std::vector<int>> words(words_name);
    CtmWriter writer(output, frame_shift);
    ForEachEntry(alignments, [&](const std::string& key, const std::vector<int>& ids) {
      const WordTimes times = timer.Time(SplitToPhones(model, ids), words.At(key));
      if (times.is_partial) Warn("The alignment of {} ends inside a word", Quote(key));
      if (symbols) {
        for (const HeardWord& word : WrittenWords(times.words, *symbols))
          writer.Write(key, word.start, word.end - word.start, word.text);
        return;
      }
      for (const WordSegment& segment : times.words)
        writer.Write(key, segment.start, segment.frames, std::to_string(segment.word));
    });
    words.Close();
    writer.Commit();
  });
}
