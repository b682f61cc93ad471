#include "decode/word-errors.h"

#include <fmt/core.h>

#include <vector>

#include "base/integers.h"

namespace jebena {
namespace {

double Percent(int64_t part, int64_t whole) {
  return part == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

// The fewest. Of equally few, an insertion is preferred, then a deletion.
Edits CountEdits(std::span<const std::string> reference, std::span<const std::string> hypothesis) {
  // The edits from each start of the reference to the hypothesis so far.
  std::vector<Edits> row(reference.size() + 1);
  for (int i = 0; i < Size(row); ++i) row[i].deletions = i;
  for (const std::string& word : hypothesis) {
    Edits diagonal = row[0];
    ++row[0].insertions;
    for (int i = 1; i < Size(row); ++i) {
      Edits best = row[i];
      ++best.insertions;
      if (row[i - 1].total() + 1 < best.total()) {
        best = row[i - 1];
        ++best.deletions;
      }
      if (word != reference[i - 1]) ++diagonal.substitutions;
      if (diagonal.total() < best.total()) best = diagonal;
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

}  // namespace

void WordErrors::Add(std::span<const std::string> reference,
                     std::span<const std::string> hypothesis) {
  const Edits own = CountEdits(reference, hypothesis);
  edits.insertions += own.insertions;
  edits.deletions += own.deletions;
  edits.substitutions += own.substitutions;
  words += Size(reference);
  ++sentences;
  if (own.total() > 0) ++wrong_sentences;
}

std::string WordErrors::Report() const {
  return fmt::format(
      "%WER {:.2f} [ {} / {}, {} ins, {} del, {} sub ]{}\n"
      "%SER {:.2f} [ {} / {} ]\n"
      "Scored {} sentences, {} not present in hyp.\n",
      Percent(edits.total(), words), edits.total(), words, edits.insertions, edits.deletions,
      edits.substitutions, missing_sentences > 0 ? " [PARTIAL]" : "",
      Percent(wrong_sentences, sentences), wrong_sentences, sentences, sentences,
      missing_sentences);
}

}  // namespace jebena
