// Guesses pronunciations with a joint-sequence model (Bisani and Ney, 2008): an n-gram model of
// graphones, each of which is one letter with none, one or a few phones. Expectation maximisation
// first finds the graphones of a lexicon's words.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/ngram-model.h"

namespace jebena {

class GraphemeToPhoneme {
 public:
  struct Example {
    std::string_view word;
    std::span<const int> phones;
  };

  // Letter case does not count, and marks and the parts of Hangul syllables are letters of their
  // own.
  explicit GraphemeToPhoneme(std::vector<Example> lexicon);
  GraphemeToPhoneme(const GraphemeToPhoneme&) = delete;
  GraphemeToPhoneme& operator=(const GraphemeToPhoneme&) = delete;

  // Nothing if the lexicon lacks one of its letters. Marks and punctuation may be passed over.
  [[nodiscard]] std::optional<std::vector<int>> Guess(std::string_view word) const;

 private:
  struct Graphone {
    int token;  // Its word in the model.
    std::vector<int> phones;
  };

  NgramModel Train(std::vector<Example> lexicon);

  std::map<char32_t, std::vector<Graphone>> graphones_;
  NgramModel model_;
  NgramScorer scorer_;
};

}  // namespace jebena
