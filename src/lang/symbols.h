// The symbols of a language directory that are no words.
#pragma once

#include <optional>
#include <string_view>

#include "fst/spelled-words.h"
#include "fst/symbol-map.h"
#include "fst/wfst.h"
#include "text/words.h"

namespace jebena {

inline constexpr std::string_view kEpsilonSymbol = "<eps>";
inline constexpr std::string_view kBackoffSymbol = "#0";
inline constexpr std::string_view kSentenceStart = "<s>";
inline constexpr std::string_view kSentenceEnd = "</s>";
inline constexpr std::string_view kUnknownWord = "<unk>";

// Some corpora write these into transcripts and lexicons, where they are passed over.
constexpr bool IsSentenceMark(std::string_view symbol) {
  return symbol == kSentenceStart || symbol == kSentenceEnd;
}

constexpr bool IsWord(std::string_view symbol) {
  return !IsSentenceMark(symbol) && symbol != kEpsilonSymbol && symbol != kBackoffSymbol &&
         symbol != kSpellingSymbol;
}

inline std::optional<int> FindWord(const SymbolTable& words, std::string_view symbol) {
  const std::optional<int> id = words.Find(symbol);
  const bool is_whole = id && WordPiece::Of(words, *id).position == WordPosition::kSingleton;
  return is_whole && IsWord(symbol) && id != kEpsilon ? id : std::nullopt;
}

inline std::vector<std::string> WordsOf(const SymbolTable& table) {
  std::vector<std::string> words;
  for (const auto& [id, word] : table.symbols()) {
    if (FindWord(table, word)) words.push_back(word);
  }
  return words;
}

inline Vocabulary VocabularyOf(const SymbolTable& words) {
  Vocabulary vocabulary;
  for (const auto& [id, word] : words.symbols()) vocabulary.Add(word);
  return vocabulary;
}

}  // namespace jebena
