#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "io/output.h"
#include "lang/lexicon.h"
#include "lang/missing-words.h"
#include "lang/symbols.h"
#include "text/normalizer.h"
#include "text/sentences.h"
#include "text/spelling.h"
#include "text/tokens.h"

using namespace jebena;

namespace {

using Speller = std::function<Phones(std::string_view word)>;

// Of its normal form, so that a language model in capitals can be used. None if it has digits.
Speller OfNormalForm(const Speller& spell) {
  return [spell](std::string_view word) {
    const NormalizedText normal = Normalizer().Normalize(word);
    return normal.Fault() ? Phones() : spell(Join(normal.words, ""));
  };
}

bool IsNewWord(const std::string& word, const Lexicon& lexicon, std::set<std::string>& reserved) {
  if (!IsWord(word) && !IsSentenceMark(word)) reserved.insert(word);
  return IsWord(word) && !lexicon.contains(word);
}

// A letter that no transcript has would be a phone that is never trained.
void AddSpellableWords(std::string_view text, const Speller& spell, Lexicon& lexicon,
                       std::set<std::string>& reserved) {
  std::set<std::string> known;
  for (const auto& [word, spellings] : lexicon) {
    const Phones& letters = spellings.begin()->first;
    known.insert(letters.begin(), letters.end());
  }
  const auto is_known = [&](const std::string& letter) { return known.contains(letter); };
  std::set<std::string> left_out;
  ForEachPlainSentence(text, {}, [&](const Sentence& words) {
    for (const std::string& word : words) {
      if (word == kUnknownWord || !IsNewWord(word, lexicon, reserved)) continue;
      const Phones letters = spell(word);
      if (!letters.empty() && std::ranges::all_of(letters, is_known)) {
        lexicon[word].try_emplace(letters);
      } else {
        left_out.emplace(word);
      }
    }
  });
  if (left_out.empty()) return;
  Warn("{}: words with a letter that no transcript has are left out, {} in all: {}", text,
       left_out.size(), QuoteSome(left_out));
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Make a lexicon that spells each word of a text by its characters.\n"
      "The text is a table of transcripts, or a plain file.",
      "make-letter-lexicon ark:text letters.txt");
  const auto& sounding_only = program.Option(
      "sounding-only", false,
      "Spell the normal form, without apostrophes, hyphens and joiners; Hangul is in jamo");
  const auto& extra_text = program.Option(
      "extra-text", "", "Plain text, whose words are added if the transcripts have their letters");
  const auto& tokens_name = program.Option(
      "tokens", "", "Spell the normal form in a CTC model's tokens, each of which is a word too");
  const auto& input = program.Argument("text-in");
  const auto& output = program.Argument("lexicon-out");

  return program.Run(argc, argv, [&] {
    Speller spell = sounding_only ? OfNormalForm(SoundingLetters) : CodePoints;
    Lexicon lexicon;
    if (!tokens_name.empty()) {
      const Tokens tokens(tokens_name);
      spell = OfNormalForm(std::bind_front(&Tokens::Spell, tokens));
      for (const std::string& letter : tokens.Letters()) lexicon[letter].try_emplace({letter});
    }
    std::set<std::string> reserved;
    ForEachSentence(input, {}, [&](const Sentence& words) {
      for (const std::string& word : words) {
        if (!IsNewWord(word, lexicon, reserved)) continue;
        const Phones letters = spell(word);
        Require(!letters.empty(), "{} has no letter; see normalize-text", Quote(word));
        lexicon[word].try_emplace(letters);
      }
    });
    Require(!lexicon.empty(), "{}: the transcripts have no words", input);
    if (!extra_text.empty()) AddSpellableWords(extra_text, spell, lexicon, reserved);
    if (!reserved.empty()) Warn("Left out the symbols that are reserved: {}", QuoteSome(reserved));
    WriteText(output, LexiconToText(lexicon));
  });
}
