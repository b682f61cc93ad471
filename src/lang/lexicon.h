// A lexicon in words and phones, as people write it: `word [probabilities] phone...` on each line.
// The help of make-lang has the forms that it may take.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

// As in Chen, Xu, Wu, Povey and Khudanpur, "Pronunciation and silence probability modeling for
// ASR", Interspeech 2015.
struct PronunciationWeights {
  float probability = 1;
  std::optional<float> silence_after;  // Its probability.
  float after_silence = 1;             // The correction where silence comes before the word,
  float after_word = 1;                // and where none does.
};

using Phones = std::vector<std::string>;
using Lexicon = std::map<std::string, std::map<Phones, PronunciationWeights>>;

// Words and phones come in NFC. A warning names the entries that are left out.
Lexicon ReadLexicon(std::string_view name);

// It has numbers only if some pronunciation has weights.
std::string LexiconToText(const Lexicon& lexicon);

}  // namespace jebena
