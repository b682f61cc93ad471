#include "graphs/lexicon.h"
#include "graphs/symbols.h"
#include "program/program.h"
#include "program/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Make a lexicon that spells each word of the transcripts by its characters.",
                  "make-letter-lexicon ark:text letters.txt");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("lexicon-out");

  return program.Run(argc, argv, [&] {
    TableReader<std::vector<std::string>> transcripts(input);
    Lexicon lexicon;
    ForEachEntry(transcripts, [&](const std::string&, const std::vector<std::string>& words) {
      for (const std::string& word : words) {
        if (IsWord(word) && !lexicon.contains(word)) lexicon[word] = {Spell(word)};
      }
    });
    Require(!lexicon.empty(), "{}: the transcripts have no words", transcripts.name());
    WriteText(output, LexiconToText(lexicon));
  });
}
