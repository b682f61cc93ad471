// Splits text as people write it into normalised words. normalize-text's help has the rule.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena {

struct Token {
  enum class Kind {
    kWord,
    kUnspellable,  // It has a digit or a symbol.
    kMarkup,       // As [noise] or <unk>.
  };

  std::string text;
  Kind kind = Kind::kWord;
  bool attached = false;  // No space or punctuation lies between it and the token before.
};

// Throws unless `text` is UTF-8.
std::vector<Token> Tokenize(std::string_view text);

// What Unicode's spaces separate, as it is written. Markup with spaces in it stays in one field.
std::vector<std::string> SplitFields(std::string_view text);

// `word` with the case and the forms of a token, but with all of its punctuation.
std::string Fold(std::string_view word);

// `word` as it is written, in NFC, without the punctuation at its ends.
std::string TrimPunctuation(std::string_view word);

}  // namespace jebena
