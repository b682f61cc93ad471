#include <map>

#include "base/integers.h"
#include "base/random.h"
#include "cli/program.h"
#include "fst/pronunciations.h"
#include "io/tally.h"
#include "lang/lang.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Guess the phones of transcripts, with random pronunciations and pauses.\n"
      "Flat start has no alignments, and estimates its phone language model on these.",
      "text-to-phones lang ark:text.int ark,t:phones.ark");
  const auto& seed = program.Option("srand", 0, "The seed of the random choices");
  const auto& at_edges =
      program.Option("edge-silence-probability", 0.8, "Of a pause at the start, and at the end");
  const auto& between =
      program.Option("between-silence-probability", 0.2, "Of a pause between two words");
  const auto& folder = program.Argument("lang-dir");
  const auto& input = program.Argument("ids-rspecifier");
  const auto& output = program.Argument("phones-wspecifier");

  return program.Run(argc, argv, [&] {
    for (const double probability : {at_edges, between}) {
      Require(probability >= 0 && probability <= 1,
              "a silence probability goes from 0 to 1, found {}", probability);
    }
    const std::filesystem::path lang = folder;
    const std::set<int> silence = ReadLabels(lang / lang::kOptionalSilence);
    std::map<int, std::vector<std::vector<int>>> lexicon;
    for (Pronunciation& entry : ReadPronunciations((lang / lang::kPronunciations).string())) {
      if (entry.word != 0) lexicon[entry.word].push_back(std::move(entry.phones));
    }

    TransformTable<std::vector<int>>(input, output, [&](const auto& key, const auto& words) {
      if (words.empty()) throw ItemError("the transcript is empty");
      Random random(DeriveSeed(seed, key));
      std::vector<int> phones;
      const auto append = [&](const auto& more) {
        phones.insert(phones.end(), more.begin(), more.end());
      };
      double pause_probability = at_edges;
      for (const int word : words) {
        const auto found = lexicon.find(word);
        if (found == lexicon.end()) throw ItemError("the lexicon has no word with id {}", word);
        if (random.Chance(std::exchange(pause_probability, between))) append(silence);
        append(found->second[random.Below(Size(found->second))]);
      }
      if (random.Chance(at_edges)) append(silence);
      return phones;
    });
  });
}
