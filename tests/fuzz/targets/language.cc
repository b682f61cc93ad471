// Language models, lexicons, and the lists of a language directory.
#include "fst/pronunciations.h"
#include "fst/wfst-codec.h"
#include "fuzz/harness.h"
#include "hmm/flat-start.h"
#include "hmm/phone-lengths.h"
#include "hmm/word-boundaries.h"
#include "lang/const-arpa.h"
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

void UseConstArpa(const SymbolTable& words) {
  ConstArpa model(kInput);
  WordScorer::Step step = model.Restart();
  for (const int word : {1, 2, 1, 7}) step = model.Advance(step.state, word).value_or(step);
  model.FinalCost(step.state);
  JEBENA_CHECK(model.ToNgramModel(words).size() > 0);
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  SymbolTable words;
  for (const char* word : {"<eps>", "yes", "so", "#0", "<s>", "</s>"}) words.Add(word);
  return {{"arpa", {[words] { CheckCopies(GrammarFromArpa(kInput, words)); }}},
          {"word list", {[words] { CheckCopies(GrammarFromWordList(kInput, words)); }}},
          {"const arpa", {[words] { UseConstArpa(words); }}},
          {"word boundaries", TextFile(WordBoundaries::Read, &WordBoundaries::ToText)},
          {"lexicon", {SpellWords}},
          {"symbols", TextFile(SymbolTable::Read, &SymbolTable::ToText)},
          {"pronunciations", TextFile(ReadPronunciations, PronunciationsToText)},
          {"phone counts", TextFile(ReadPhoneCounts, PhoneCountsToText)},
          {"phone lengths", ArchiveOf<PhoneLengths>()}};
}

}  // namespace jebena::fuzz
