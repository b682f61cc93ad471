// Gives a Vosk model more words and sentences, or another language model.
#pragma once

#include <string>

#include "base/options.h"
#include "exchange/vosk/folder.h"

namespace jebena {

struct LanguageChange {
  void Bind(Options& options);
  void Validate() const;

  // One of these three.
  std::string text;
  std::string arpa;
  std::string word_list;

  double text_weight = 0.3;
  std::string lexicon;
  std::string guesses;
};

// Writes only the files that change, into a folder of the same layout.
void ChangeLanguage(const VoskFolder& source, const LanguageChange& change,
                    const VoskFolder& target);

}  // namespace jebena
