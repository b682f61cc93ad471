#include "base/text.h"
#include "cli/program.h"
#include "lang/arpa.h"
#include "lang/lexicon.h"
#include "lang/ngram-estimator.h"
#include "lang/symbols.h"
#include "text/sentences.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Each order is interpolated with the one below, and unigrams with a uniform distribution. Nothing
is pruned. Let C be the count of a history, and T the number of different words that follow it.
Its back-off weight is T / (C + T) with witten-bell, which suits small or repetitive texts. With
kneser-ney, for large ones, it is D T / C, with one discount D for each order.

With --open-vocabulary, `<unk>` gets the back-off mass of the unigrams. With --letters-of each
word counts once, since a new word is like a rare one. It warns or stops if the first words show
that a table was given as plain text, or the reverse.
)";

int main(int argc, char** argv) {
  Program program(
      "Estimate an n-gram language model, and write it in ARPA form.\n"
      "The text is a table of transcripts, or a plain file with a sentence on each line.",
      "estimate-arpa --order=2 --vocabulary=lang/words.txt ark:text lm.arpa", kNotes);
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
    const SymbolTable known = vocabulary.empty() ? SymbolTable() : SymbolTable::Read(vocabulary);
    for (const auto& [id, word] : known.symbols()) {
      if (FindWord(known, word)) estimator.AddWord(word);
    }
    // A new word is spelled like a rare one, so each counts once, however often it occurs.
    Lexicon unseen = spellings.empty() ? Lexicon() : ReadLexicon(spellings);
    ForEachSentence(input, VocabularyOf(known), [&](const Sentence& words) {
      if (spellings.empty()) return estimator.AddSentence(words);
      for (const std::string& word : words) {
        if (const auto entry = unseen.extract(word)) {
          estimator.AddSentence(entry.mapped().begin()->first);
        }
      }
    });
    Require(!estimator.empty(), "{}: it has no sentence to learn from", input);
    WriteArpa(output,
              std::move(estimator).Estimate(smoothing == "kneser-ney" ? Smoothing::kKneserNey
                                                                      : Smoothing::kWittenBell));
  });
}
