#include "exchange/hugging-face/vocabulary.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "exchange/hugging-face/json-file.h"
#include "text/characters.h"
#include "text/tokens.h"
#include "text/unicode.h"

namespace jebena::hugging_face {
namespace {

std::string WordDelimiter(const std::filesystem::path& folder) {
  const JsonObject tokenizer = JsonObject::ReadIfThere(folder / "tokenizer_config.json");
  const std::string key = "word_delimiter_token";
  return tokenizer.HasObject(key) ? tokenizer.Object(key).Text("content")
                                  : tokenizer.Text(key, "|");
}

// Such as <s> and [UNK], or what no line can hold.
bool IsSpecial(const std::string& token) {
  const std::u32string characters = FromUtf8(token);
  const auto is_unprintable = [](char32_t c) {
    return c < ' ' || c == U'\uFEFF' || ClassOf(c) == CharacterClass::kSpace;
  };
  return characters.empty() || token.size() > kMaxTokenBytes ||
         std::ranges::any_of(characters, is_unprintable) ||
         (characters.size() > 2 && (token.starts_with('<') || token.starts_with('[')));
}

std::string Lowered(const std::string& token) { return ToUtf8(LowerCase(FromUtf8(token))); }

}  // namespace

std::vector<std::string> ReadVocabulary(const std::filesystem::path& folder, int size, int blank) {
  const JsonObject vocabulary = JsonObject::Read(folder / "vocab.json");
  const std::string delimiter = WordDelimiter(folder);
  std::vector<std::string> tokens(size, std::string(Tokens::kUnused));
  std::set<std::string> known;
  for (const std::string& written : vocabulary.Keys()) {
    Require(!vocabulary.HasObject(written),
            "{}: it has a vocabulary for each language, which needs adapters; "
            "those cannot be imported",
            vocabulary.place());
    const int output = vocabulary.Int(written, 0, kMaxDim);
    if (output >= size) continue;  // The tokenizer may know more than the head.
    if (written == delimiter) {
      tokens[output] = Tokens::kSpace;
    } else if (!IsSpecial(written) && known.insert(Nfc(written)).second) {
      tokens[output] = Nfc(written);
    }
  }
  tokens[blank] = Tokens::kBlank;
  Require(!known.empty(), "{}: it has no letters", vocabulary.place());

  std::set<std::string> lowered;
  std::ranges::transform(known, std::inserter(lowered, lowered.end()), Lowered);
  if (lowered.size() == known.size()) std::ranges::transform(tokens, tokens.begin(), Lowered);
  return tokens;
}

}  // namespace jebena::hugging_face
