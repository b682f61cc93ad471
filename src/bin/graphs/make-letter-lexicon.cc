#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "graphs/lexicon.h"
#include "graphs/missing-words.h"
#include "graphs/symbols.h"
#include "io/lines.h"
#include "program/program.h"
#include "program/tally.h"
#include "text/normalizer.h"
#include "text/spelling.h"

using namespace jebena;

namespace {

using Speller = Phones (*)(std::string_view word);

// Of its normal form, so that a language model in capitals can be used. None if it has digits.
Phones SpellAsSpoken(std::string_view word) {
  const NormalizedText normal = Normalizer().Normalize(word);
  return normal.Fault() ? Phones() : SoundingLetters(Join(normal.words, ""));
}

// A letter that no transcript has would be a phone that is never trained.
void AddSpellableWords(std::string_view text, Speller spell, Lexicon& lexicon) {
  std::set<std::string> known;
  for (const auto& [word, spellings] : lexicon) {
    known.insert(spellings.begin()->begin(), spellings.begin()->end());
  }
  const auto is_known = [&](const std::string& letter) { return known.contains(letter); };
  std::set<std::string> left_out;
  ForEachLine(text, [&](std::string_view line) {
    for (const std::string_view word : Words(line)) {
      if (!IsWord(word) || word == kUnknownWord) continue;
      const Phones letters = spell(word);
      if (!letters.empty() && std::ranges::all_of(letters, is_known)) {
        lexicon[std::string(word)] = {letters};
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
  Program program("Make a lexicon that spells each word of the transcripts by its characters.",
                  "make-letter-lexicon ark:text letters.txt");
  const auto& sounding_only = program.Option(
      "sounding-only", false,
      "Spell the normal form, without apostrophes, hyphens and joiners; Hangul is in jamo");
  const auto& extra_text = program.Option(
      "extra-text", "", "Plain text, whose words are added if the transcripts have their letters");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("lexicon-out");

  return program.Run(argc, argv, [&] {
    const Speller spell = sounding_only ? SpellAsSpoken : Spell;
    TableReader<std::vector<std::string>> transcripts(input);
    Lexicon lexicon;
    ForEachEntry(transcripts, [&](const std::string&, const std::vector<std::string>& words) {
      for (const std::string& word : words) {
        if (!IsWord(word) || lexicon.contains(word)) continue;
        const Phones letters = spell(word);
        Require(!letters.empty(), "{} has no letter; see normalize-text", Quote(word));
        lexicon[word] = {letters};
      }
    });
    Require(!lexicon.empty(), "{}: the transcripts have no words", transcripts.name());
    if (!extra_text.empty()) AddSpellableWords(extra_text, spell, lexicon);
    WriteText(output, LexiconToText(lexicon));
  });
}
