#include "base/text.h"
#include "graphs/arpa.h"
#include "graphs/lexicon.h"
#include "graphs/ngram-estimator.h"
#include "graphs/symbols.h"
#include "io/lines.h"
#include "io/specifier.h"
#include "program/program.h"
#include "program/tally.h"

using namespace jebena;

namespace {

using Sentence = std::vector<std::string>;

void ForEachSentence(const std::string& input, const std::function<void(const Sentence&)>& visit) {
  if (IsTableSpecifier(input)) {
    TableReader<Sentence> transcripts(input);
    return ForEachEntry(transcripts, [&](const auto&, const Sentence& words) { visit(words); });
  }
  ForEachLine(input, [&](std::string_view line) {
    const std::vector<std::string_view> words = Words(line);
    visit({words.begin(), words.end()});
  });
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Estimate an n-gram language model, and write it in ARPA form.\n"
      "The text is a table of transcripts, or a plain file with a sentence on each line.",
      "estimate-arpa --order=2 --vocabulary=lang/words.txt ark:text lm.arpa");
  const auto& order = program.Option("order", 3, "The number of words in the longest n-grams");
  const auto& smoothing = program.Option("smoothing", "witten-bell", "witten-bell or kneser-ney");
  const auto& vocabulary =
      program.Option("vocabulary", "", "A words.txt, whose words get a probability even if unseen");
  const auto& open_vocabulary = program.Option(
      "open-vocabulary", false,
      "Give <unk> the probability that a word is new, for make-graph --letters-arpa");
  const auto& spellings = program.Option(
      "letters-of", "",
      "A lexicon of letters. Model the spellings of the text's different words, not its sentences");
  const auto& input = program.Argument("text-in");
  const auto& output = program.Argument("arpa-out");

  return program.Run(argc, argv, [&] {
    Require(smoothing == "witten-bell" || smoothing == "kneser-ney",
            "--smoothing must be witten-bell or kneser-ney, found {}", Quote(smoothing));
    Require(!open_vocabulary || vocabulary.empty(),
            "give --vocabulary or --open-vocabulary, not both");
    NgramEstimator estimator(order);
    if (open_vocabulary) estimator.OpenVocabulary();
    if (!vocabulary.empty()) {
      const SymbolTable words = SymbolTable::Read(vocabulary);
      for (const auto& [id, word] : words.symbols()) {
        if (FindWord(words, word)) estimator.AddWord(word);
      }
    }
    // A new word is spelled like a rare one, so each counts once, however often it occurs.
    Lexicon unseen = spellings.empty() ? Lexicon() : ReadLexicon(spellings);
    ForEachSentence(input, [&](const Sentence& words) {
      if (spellings.empty()) return estimator.AddSentence(words);
      for (const std::string& word : words) {
        if (const auto entry = unseen.extract(word)) estimator.AddSentence(*entry.mapped().begin());
      }
    });
    Require(!estimator.empty(), "{}: it has no sentence to learn from", input);
    WriteArpa(output,
              std::move(estimator).Estimate(smoothing == "kneser-ney" ? Smoothing::kKneserNey
                                                                      : Smoothing::kWittenBell));
  });
}
