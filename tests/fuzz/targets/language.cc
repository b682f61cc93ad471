// Language models, lexicons, and the lists of a language directory.
#include "fst/pronunciations.h"
#include "fst/wfst-codec.h"
#include "fuzz/harness.h"
#include "hmm/flat-start.h"
#include "hmm/phone-lengths.h"
#include "lang/grammar.h"
#include "lang/lexicon.h"
#include "text/spelling.h"

namespace jebena::fuzz {
namespace {

// What was read from a text file comes back the same from its own text.
template <class Read, class ToText>
Kind TextFile(Read read, ToText to_text) {
  return {[=] {
    const std::string text = std::invoke(to_text, read(kInput));
    WriteText(kCopy, text);
    MustSucceed([&] { JEBENA_CHECK(std::invoke(to_text, read(kCopy)) == text); });
  }};
}

void SpellWords() {
  for (const auto& entry : ReadLexicon(kInput)) CodePoints(entry.first);
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  SymbolTable words;
  for (const char* word : {"<eps>", "yes", "so", "#0", "<s>", "</s>"}) words.Add(word);
  return {{"arpa", {[words] { CheckCopies(GrammarFromArpa(kInput, words)); }}},
          {"word list", {[words] { CheckCopies(GrammarFromWordList(kInput, words)); }}},
          {"lexicon", {SpellWords}},
          {"symbols", TextFile(SymbolTable::Read, &SymbolTable::ToText)},
          {"pronunciations", TextFile(ReadPronunciations, PronunciationsToText)},
          {"phone counts", TextFile(ReadPhoneCounts, PhoneCountsToText)},
          {"phone lengths", ArchiveOf<PhoneLengths>()}};
}

}  // namespace jebena::fuzz
