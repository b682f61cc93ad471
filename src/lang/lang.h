// The language directory, in Kaldi's layout: the lexicon as numbers and as the transducer L from
// phones to words, and the topology.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "lang/lexicon.h"

namespace jebena {

namespace lang {
inline constexpr std::string_view kWords = "words.txt";
inline constexpr std::string_view kPhones = "phones.txt";
inline constexpr std::string_view kLexicon = "L.fst";
inline constexpr std::string_view kDisambiguatedLexicon = "L_disambig.fst";
inline constexpr std::string_view kDisambigSymbols = "phones/disambig.int";
inline constexpr std::string_view kOptionalSilence = "phones/optional_silence.int";
inline constexpr std::string_view kPronunciations = "phones/align_lexicon.int";
}  // namespace lang

struct LangOptions {
  std::string silence_phone = "SIL";
  float silence_probability = 0.5;  // At the start, and after each word.
  std::string oov;
  std::string topology = "chain";
  bool spelling = false;  // The phones are letters, and each gets its pieces.
};

// No file is replaced until all are written.
void WriteLang(Lexicon lexicon, const LangOptions& options, const std::filesystem::path& folder);

// A list such as disambig.int.
std::set<int> ReadLabels(const std::string& name);

}  // namespace jebena
