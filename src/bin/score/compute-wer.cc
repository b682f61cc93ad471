#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "decode/word-errors.h"
#include "io/table-reader.h"
#include "lang/symbols.h"
#include "text/sentences.h"
#include "text/spelling.h"

using namespace jebena;

namespace {

std::optional<Transcript> NextTranscript(TableReader<Sentence>& table) {
  const auto entry = table.Next();
  return entry ? std::optional(SplitTranscript(entry->key, entry->value)) : std::nullopt;
}

std::unordered_map<std::string, Sentence> ReadHypotheses(TableReader<Sentence>& table) {
  std::unordered_map<std::string, Sentence> hypotheses;
  while (auto entry = NextTranscript(table)) {
    if (hypotheses.try_emplace(entry->key, std::move(entry->words)).second) continue;
    Warn("{}: the key {} is repeated; the first entry is used", table.name(), Quote(entry->key));
  }
  return hypotheses;
}

std::string DetailsOf(const Transcript& reference, const Sentence& hypothesis, int64_t errors) {
  return JsonText({{"key", reference.key},
                   {"errors", errors},
                   {"reference", reference.words},
                   {"hypothesis", hypothesis},
                   {"edits", EditScript(reference.words, hypothesis).value_or("")}}) +
         '\n';
}

}  // namespace

constexpr std::string_view kNotes = R"(
Words are compared byte for byte; to disregard case and punctuation, first run normalize-text
--keep-all=true on both tables. Of two hypotheses with one key, the first counts. If any is
missing, the first line ends with [PARTIAL]. Characters are code points, and the space between
two words is one, except in scripts without spaces.

The JSON has the members words and characters, each with errors, total, insertions, deletions and
substitutions; sentences, with errors, total and missing; and oov_words.
)";

int main(int argc, char** argv) {
  Program program("Print the word and sentence error rates of hypotheses.",
                  "compute-wer --mode=present ark:text ark:hypotheses.txt", kNotes);
  const auto& mode =
      program.Option("mode", "strict",
                     "A missing hypothesis is an error (strict), skipped (present) or empty (all)");
  const auto& characters = program.Option("characters", false, "Also the character error rate");
  const auto& vocabulary_name = program.Option(
      "vocabulary", "", "A words.txt; also the fraction of reference words that it lacks");
  const auto& json = program.Option("json", false, "Print the counts as one line of JSON");
  const auto& details_name = program.Option(
      "details", "", "A file that gets a line of JSON for each sentence, with its alignment");
  program.options().Ignore("text");
  const auto& references_name = program.Argument("references-rspecifier");
  const auto& hypotheses_name = program.Argument("hypotheses-rspecifier");

  return program.Run(argc, argv, [&] {
    Require(mode == "strict" || mode == "present" || mode == "all",
            "--mode: expected strict, present or all, found {}", Quote(mode));
    TableReader<Sentence> references(references_name);
    TableReader<Sentence> table(hypotheses_name);
    const auto hypotheses = ReadHypotheses(table);
    const SymbolTable vocabulary =
        vocabulary_name.empty() ? SymbolTable() : SymbolTable::Read(vocabulary_name);
    const Vocabulary spellings = VocabularyOf(vocabulary);
    WordErrors errors;
    if (characters) errors.characters.emplace();
    if (!vocabulary_name.empty()) errors.oov_words = 0;
    std::optional<Output> details;
    if (!details_name.empty()) details.emplace(details_name);
    const auto score = [&](const Transcript& entry, const Sentence& hypothesis) {
      const Sentence& reference = entry.words;
      const int64_t before = errors.words.edits.total();
      errors.Add(reference, hypothesis);
      if (details)
        details->Write(DetailsOf(entry, hypothesis, errors.words.edits.total() - before));
      if (characters) errors.characters->Add(Characters(reference), Characters(hypothesis));
      if (!errors.oov_words) return;
      *errors.oov_words += std::ranges::count_if(reference, [&](const std::string& word) {
        return !FindWord(vocabulary, spellings.Spelling(word));
      });
    };
    std::unordered_set<std::string> seen;
    while (const auto entry = NextTranscript(references)) {
      if (!seen.insert(entry->key).second) {
        Warn("{}: the key {} is repeated; both entries are used", references.name(),
             Quote(entry->key));
      }
      if (const auto found = hypotheses.find(entry->key); found != hypotheses.end()) {
        score(*entry, found->second);
        continue;
      }
      Require(mode != "strict", "{} has no entry for {}; --mode=present or --mode=all allows that",
              table.name(), Quote(entry->key));
      ++errors.missing_sentences;
      if (mode == "all") score(*entry, {});
    }
    if (seen.empty()) throw NothingDoneError("{}: the table is empty", references.name());
    if (errors.sentences == 0) {
      throw NothingDoneError("{} has none of the keys of {}", table.name(), references.name());
    }
    if (const auto extra =
            std::count_if(hypotheses.begin(), hypotheses.end(),
                          [&](const auto& entry) { return !seen.contains(entry.first); });
        extra > 0) {
      Warn("{} keys of {} are not in {}, and are not scored", extra, table.name(),
           references.name());
    }
    WriteText("-", json ? errors.ToJson() : errors.Report());
    if (details) details->Commit();
  });
}
