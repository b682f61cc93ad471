#include "base/text.h"
#include "cli/program.h"
#include "io/output.h"
#include "lang/lang.h"
#include "lang/lexicon-extension.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The guesses come from a joint-sequence model (Bisani and Ney, 2008): an n-gram of letters, each
with none, one or a few phones. So a small lexicon guesses badly, and a word with a letter that
it lacks gets no guess.
)";

int main(int argc, char** argv) {
  Program program(
      "Add the new words of a text to a lexicon, with guessed pronunciations.\n"
      "The guesses are learnt from the language directory that was made of that lexicon, and use\n"
      "only its phones. The text is written as the new lexicon spells it.",
      "echo 'Yes, soy!' | extend-lexicon lang lexicon.txt - new-lexicon.txt -", kNotes);
  const auto& given = program.Option("lexicon", "", "Pronunciations to add, in place of guesses");
  const auto& guesses = program.Option("guesses", "", "A file that gets the guesses, for review");
  const auto& normalizes =
      program.Option("normalize", true, "Disregard letter case and punctuation");
  const auto& folder = program.Argument("lang-dir");
  const auto& lexicon_in = program.Argument("lexicon-in");
  const auto& text_in = program.Argument("text-in");
  const auto& lexicon_out = program.Argument("lexicon-out");
  const auto& text_out = program.Argument("text-out");

  return program.Run(argc, argv, [&] {
    const std::filesystem::path lang = folder;
    const SymbolTable words = SymbolTable::Read((lang / lang::kWords).string());
    const SymbolTable phones = SymbolTable::Read((lang / lang::kPhones).string());
    const auto known = ReadPronunciations((lang / lang::kPronunciations).string());
    LexiconExtension extension(words, phones, known, ReadLabels(lang / lang::kOptionalSilence));
    if (!given.empty()) extension.ReadLexicon(given);
    using enum LexiconExtension::Spelling;
    std::string text;
    for (const Sentence& sentence :
         extension.ReadText(text_in, normalizes ? kNormalized : kAsWritten)) {
      text += Join(sentence, " ") + '\n';
    }

    Lexicon lexicon = ReadLexicon(lexicon_in);
    for (const auto& [word, added] : extension.added())
      lexicon[word].insert(added.begin(), added.end());
    WriteText(lexicon_out, LexiconToText(lexicon));
    WriteText(text_out, text);
    if (!guesses.empty()) WriteText(guesses, LexiconToText(extension.guessed()));
  });
}
