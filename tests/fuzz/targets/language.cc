// Language models, lexicons, plain text, and the lists of a language directory.
#include "base/text.h"
#include "fst/pronunciations.h"
#include "fst/wfst-codec.h"
#include "fuzz/harness.h"
#include "hmm/flat-start.h"
#include "hmm/phone-lengths.h"
#include "hmm/word-boundaries.h"
#include "lang/const-arpa.h"
#include "lang/grammar.h"
#include "lang/lexicon-extension.h"
#include "lang/lexicon.h"
#include "text/sentences.h"
#include "text/spelling.h"
#include "text/text-rule.h"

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

// The input is a text.conf, and the text to normalise is the rest of it.
void NormalizeText() {
  const std::string content = ContentOf(kInput);
  const auto [setting, text] = SplitFirstWord(content);
  WriteText(kCopy, setting);
  const std::vector<std::string> lexicon = {"YES", "so", "C++", "<noise>", "日本"};
  const std::string name = ReadRuleName(kCopy);
  const TextRule rule = MakeTextRule(name, lexicon);
  WriteText(kCopy, text);
  ForEachPlainSentence(kCopy, {}, [&](const Sentence& sentence) {
    const NormalizedText once = rule(Join(sentence, " "));
    if (name != "letters" || once.Fault()) return;
    JEBENA_CHECK(rule(Join(once.words, " ")).words == once.words);
  });
}

// The input is both the lexicon to add, and the text.
void ExtendLexicon(const SymbolTable& words) {
  SymbolTable phones;
  for (const char* phone : {"<eps>", "SIL", "Y", "S"}) phones.Add(phone);
  const std::vector<Pronunciation> known = {{1, 1, {2, 3}}, {2, 2, {3, 2}}};
  LexiconExtension extension(words, phones, known, {1});
  extension.ReadLexicon(kInput);
  extension.ReadText(kInput, LexiconExtension::Spelling::kNormalized);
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
          {"more words", {[words] { ExtendLexicon(words); }}},
          {"text", {NormalizeText}},
          {"transcripts", {[] { ForEachSentence("ark:input", {}, [](const Sentence&) {}); }}},
          {"symbols", TextFile(SymbolTable::Read, &SymbolTable::ToText)},
          {"pronunciations", TextFile(ReadPronunciations, PronunciationsToText)},
          {"phone counts", TextFile(ReadPhoneCounts, PhoneCountsToText)},
          {"phone lengths", ArchiveOf<PhoneLengths>()}};
}

}  // namespace jebena::fuzz
