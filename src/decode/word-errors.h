// The edits that turn references into hypotheses, and the error rates that they give.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace jebena {

struct Edits {
  [[nodiscard]] int64_t total() const { return insertions + deletions + substitutions; }

  int64_t insertions = 0;
  int64_t deletions = 0;
  int64_t substitutions = 0;
};

struct WordErrors {
  void Add(std::span<const std::string> reference, std::span<const std::string> hypothesis);

  // The three lines of compute-wer.
  [[nodiscard]] std::string Report() const;

  Edits edits;
  int64_t words = 0;
  int64_t sentences = 0;
  int64_t wrong_sentences = 0;
  int64_t missing_sentences = 0;
};

}  // namespace jebena
