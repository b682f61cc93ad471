#include "base/text.h"
#include "graphs/arpa.h"
#include "graphs/ngram-estimator.h"
#include "graphs/symbols.h"
#include "program/program.h"
#include "program/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Estimate an n-gram language model from transcripts, and write it in ARPA form.",
                  "estimate-arpa --order=2 --vocabulary=lang/words.txt ark:text lm.arpa");
  const auto& order = program.Option("order", 3, "The number of words in the longest n-grams");
  const auto& smoothing = program.Option("smoothing", "witten-bell", "witten-bell or kneser-ney");
  const auto& vocabulary =
      program.Option("vocabulary", "", "A words.txt, whose words get a probability even if unseen");
  const auto& open_vocabulary = program.Option(
      "open-vocabulary", false,
      "Give <unk> the probability that a word is new, for make-graph --letters-arpa");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("arpa-out");

  return program.Run(argc, argv, [&] {
    Require(smoothing == "witten-bell" || smoothing == "kneser-ney",
            "--smoothing must be witten-bell or kneser-ney, found {}", Quote(smoothing));
    NgramEstimator estimator(order);
    Require(!open_vocabulary || vocabulary.empty(),
            "give --vocabulary or --open-vocabulary, not both");
    if (open_vocabulary) estimator.OpenVocabulary();
    if (!vocabulary.empty()) {
      const SymbolTable words = SymbolTable::Read(vocabulary);
      for (const auto& [id, word] : words.symbols()) {
        if (FindWord(words, word)) estimator.AddWord(word);
      }
    }
    TableReader<std::vector<std::string>> transcripts(input);
    ForEachEntry(transcripts,
                 [&](const auto&, const auto& words) { estimator.AddSentence(words); });
    WriteArpa(output,
              std::move(estimator).Estimate(smoothing == "kneser-ney" ? Smoothing::kKneserNey
                                                                      : Smoothing::kWittenBell));
  });
}
