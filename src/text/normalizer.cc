#include "text/normalizer.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "text/unicode.h"

namespace jebena {
namespace {

std::string NormalForm(std::span<const Token> tokens) {
  std::string form;
  for (const Token& token : tokens)
    form += (form.empty() || token.attached ? "" : " ") + token.text;
  return form;
}

}  // namespace

std::optional<std::string> NormalizedText::Fault() const {
  if (words.empty()) return "the transcript is empty";
  if (unspellable.empty()) return std::nullopt;
  return fmt::format("{} has no spelling; write it in words", Quote(unspellable));
}

// Of words with one normal form, the nearest to it wins: "us" before "US", and that before "US.".
Normalizer::Normalizer(std::span<const std::string> lexicon) {
  for (const std::string& word : lexicon) {
    words_.Add(word);
    if (!IsUtf8(word)) continue;
    const std::string folded = Fold(word);
    if (folded == Nfc(word) || !spellings_.contains(folded)) spellings_[folded] = word;
  }
  for (const std::string& word : lexicon) {
    if (!IsUtf8(word)) continue;
    const std::vector<Token> tokens = Tokenize(word);
    spellings_.try_emplace(NormalForm(tokens), word);
    max_tokens_ = std::max(max_tokens_, tokens.size());
  }
  spellings_.erase("");
}

NormalizedText Normalizer::Normalize(std::string_view text) const {
  // A lexicon in another encoding serves transcripts in the same.
  if (!words_.empty()) {
    Sentence written = words_.Split(text);
    if (std::ranges::all_of(written,
                            [&](const auto& word) { return words_.Find(word).has_value(); })) {
      return {.words = std::move(written)};
    }
  }
  NormalizedText normal;
  for (const std::string& field : SplitFields(text)) {
    if (std::optional<std::string> word = FindField(field)) {
      normal.words.push_back(std::move(*word));
      continue;
    }
    const std::vector<Token> tokens = Tokenize(field);
    for (std::span rest = tokens; !rest.empty();) rest = rest.subspan(AppendLongest(rest, normal));
  }
  return normal;
}

std::optional<std::string> Normalizer::FindField(const std::string& field) const {
  if (words_.empty()) return std::nullopt;
  if (std::optional<std::string> word = words_.Find(field)) return word;
  if (const auto found = spellings_.find(Fold(field)); found != spellings_.end()) {
    return found->second;
  }
  return words_.Find(TrimPunctuation(field));
}

std::vector<std::string> Normalizer::FindHyphenatedParts(std::string_view word) const {
  std::vector<std::string> parts;
  for (const std::string_view part : Split(word, '-')) {
    const auto found = spellings_.find(std::string(part));
    if (found == spellings_.end()) return {};
    parts.push_back(found->second);
  }
  return parts;
}

size_t Normalizer::AppendLongest(std::span<const Token> tokens, NormalizedText& text) const {
  for (size_t count = std::min(max_tokens_, tokens.size()); count > 0; --count) {
    const auto found = spellings_.find(NormalForm(tokens.first(count)));
    if (found == spellings_.end()) continue;
    text.words.push_back(found->second);
    return count;
  }
  const Token& token = tokens.front();
  if (token.kind == Token::Kind::kMarkup) return 1;
  if (const std::vector<std::string> parts = FindHyphenatedParts(token.text); !parts.empty()) {
    text.words.insert(text.words.end(), parts.begin(), parts.end());
    return 1;
  }
  if (token.kind == Token::Kind::kUnspellable && text.unspellable.empty()) {
    text.unspellable = token.text;
  }
  text.words.push_back(token.text);
  return 1;
}

}  // namespace jebena
