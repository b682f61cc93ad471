// The edits that turn references into hypotheses, and the error rates that they give.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace jebena {

struct Edits {
  [[nodiscard]] int64_t total() const { return insertions + deletions + substitutions; }

  int64_t insertions = 0;
  int64_t deletions = 0;
  int64_t substitutions = 0;
};

// A letter for each step from the one to the other: C for a word that is right, else S, I or D.
// Nothing if both have more than about 16,000 words.
std::optional<std::string> EditScript(std::span<const std::string> reference,
                                      std::span<const std::string> hypothesis);

// Over words or over characters.
struct ErrorCounts {
  // Returns the errors of this pair.
  int64_t Add(std::span<const std::string> reference, std::span<const std::string> hypothesis);

  Edits edits;
  int64_t total = 0;  // In the references.
};

struct WordErrors {
  void Add(std::span<const std::string> reference, std::span<const std::string> hypothesis);

  // Kaldi's three lines, and one for each optional count.
  [[nodiscard]] std::string Report() const;
  [[nodiscard]] std::string ToJson() const;

  ErrorCounts words;
  std::optional<ErrorCounts> characters;
  std::optional<int64_t> oov_words;
  int64_t sentences = 0;
  int64_t wrong_sentences = 0;
  int64_t missing_sentences = 0;
};

}  // namespace jebena
