#include "decode/word-errors.h"

#include <fmt/core.h>

#include <vector>

#include "base/integers.h"
#include "base/json.h"

namespace jebena {
namespace {

double Percent(int64_t part, int64_t whole) {
  return part == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

// Levenshtein distance. A tie goes to an insertion, then to a deletion. `note` gets the last edit
// on the way to each pair of prefixes that are not empty, with the reference's running fastest.
template <class Note>
Edits CountEdits(std::span<const std::string> reference, std::span<const std::string> hypothesis,
                 const Note& note) {
  // The edits from each prefix of the reference to the hypothesis so far.
  std::vector<Edits> row(reference.size() + 1);
  for (int i = 0; i < Size(row); ++i) row[i].deletions = i;
  for (const std::string& word : hypothesis) {
    Edits diagonal = row[0];
    ++row[0].insertions;
    for (int i = 1; i < Size(row); ++i) {
      Edits best = row[i];
      ++best.insertions;
      char edit = 'I';
      if (row[i - 1].total() + 1 < best.total()) {
        best = row[i - 1];
        ++best.deletions;
        edit = 'D';
      }
      const bool differs = word != reference[i - 1];
      if (differs) ++diagonal.substitutions;
      if (diagonal.total() < best.total()) {
        best = diagonal;
        edit = differs ? 'S' : 'C';
      }
      note(edit);
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

std::string RateText(const ErrorCounts& counts) {
  const Edits& edits = counts.edits;
  return fmt::format("{:.2f} [ {} / {}, {} ins, {} del, {} sub ]",
                     Percent(edits.total(), counts.total), edits.total(), counts.total,
                     edits.insertions, edits.deletions, edits.substitutions);
}

JsonValue CountsJson(const ErrorCounts& counts) {
  const Edits& edits = counts.edits;
  return {{"errors", edits.total()},
          {"total", counts.total},
          {"insertions", edits.insertions},
          {"deletions", edits.deletions},
          {"substitutions", edits.substitutions}};
}

}  // namespace

std::optional<std::string> EditScript(std::span<const std::string> reference,
                                      std::span<const std::string> hypothesis) {
  constexpr size_t kMostPairs = 1 << 28;
  if (reference.size() * hypothesis.size() > kMostPairs) return std::nullopt;
  std::string last_edits;
  last_edits.reserve(reference.size() * hypothesis.size());
  CountEdits(reference, hypothesis, [&](char edit) { last_edits += edit; });
  std::string script;
  for (size_t i = reference.size(), j = hypothesis.size(); i + j > 0;) {
    script += i == 0 ? 'I' : j == 0 ? 'D' : last_edits[(j - 1) * reference.size() + i - 1];
    if (script.back() != 'I') --i;
    if (script.back() != 'D') --j;
  }
  return std::string(script.rbegin(), script.rend());
}

int64_t ErrorCounts::Add(std::span<const std::string> reference,
                         std::span<const std::string> hypothesis) {
  const Edits own = CountEdits(reference, hypothesis, [](char) {});
  edits.insertions += own.insertions;
  edits.deletions += own.deletions;
  edits.substitutions += own.substitutions;
  total += Size(reference);
  return own.total();
}

void WordErrors::Add(std::span<const std::string> reference,
                     std::span<const std::string> hypothesis) {
  ++sentences;
  if (words.Add(reference, hypothesis) > 0) ++wrong_sentences;
}

std::string WordErrors::Report() const {
  const std::string_view partial = missing_sentences > 0 ? " [PARTIAL]" : "";
  std::string report = fmt::format(
      "%WER {}{}\n"
      "%SER {:.2f} [ {} / {} ]\n"
      "Scored {} sentences, {} not present in hyp.\n",
      RateText(words), partial, Percent(wrong_sentences, sentences), wrong_sentences, sentences,
      sentences, missing_sentences);
  if (characters) report += fmt::format("%CER {}{}\n", RateText(*characters), partial);
  if (oov_words) {
    report += fmt::format("%OOV {:.2f} [ {} / {} ] reference words outside the vocabulary\n",
                          Percent(*oov_words, words.total), *oov_words, words.total);
  }
  return report;
}

std::string WordErrors::ToJson() const {
  JsonValue json = {
      {"words", CountsJson(words)},
      {"sentences",
       {{"errors", wrong_sentences}, {"total", sentences}, {"missing", missing_sentences}}}};
  if (characters) json["characters"] = CountsJson(*characters);
  if (oov_words) json["oov_words"] = *oov_words;
  return JsonText(json) + '\n';
}

}  // namespace jebena
