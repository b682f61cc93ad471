#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "cli/table-or-file.h"
#include "io/lines.h"
#include "lang/symbols.h"
#include "text/sentences.h"
#include "text/text-rule.h"
#include "text/unicode.h"

using namespace jebena;

namespace {

TextRule MakeRule(std::string_view rule, std::string_view words_name) {
  if (rule != "lexicon") return MakeTextRule(rule, {});
  Require(!words_name.empty(), "the rule lexicon needs --words");
  return MakeTextRule(rule, WordsOf(SymbolTable::Read(words_name)));
}

// Gives the words of a line, or nothing if it is left out.
using Filter = std::function<std::optional<Sentence>(std::string_view key, std::string_view place,
                                                     std::string_view text)>;

void FilterTable(std::string_view input, std::string_view output, const Filter& filter) {
  TableReader<Sentence> reader(input);
  TableWriter<Sentence> writer(output);
  while (const auto entry = reader.Next()) {
    // Only the key is split here: a word of the lexicon may have a no-break space in it.
    const auto [key, first_words] = SplitTranscript(entry->key, {});
    const std::string place = fmt::format("{}: key {}", reader.name(), Quote(key));
    const std::string text = Join(first_words, " ") + ' ' + Join(entry->value, " ");
    if (const auto words = filter(key, place, text)) writer.Write(key, *words);
  }
  writer.Commit();
}

void FilterLines(std::string_view input, std::string_view output, const Filter& filter) {
  LineReader reader(input);
  Output writer(output);
  while (const auto line = reader.Next()) {
    if (SplitAtUnicodeSpaces(*line).empty()) continue;
    const std::string place = reader.Place();
    const std::string number = place.substr(place.rfind(':') + 1);
    if (const auto words = filter(number, place, *line)) writer.Write(Join(*words, " ") + '\n');
  }
  writer.Commit();
}

}  // namespace

constexpr std::string_view kNotes = R"(
The rule letters also does the following. A second pass changes nothing.

- Lower case is Unicode's: the German sharp s stays, a Greek word ends in a final sigma, and a
  dotted capital I is i. letters-turkic makes a dotless i of I; a training takes it if a
  twentieth of its transcripts have either Turkish letter.
- An apostrophe or a hyphen stays inside a word, in its ASCII form. Combining marks, modifier
  letters and Catalan's middle dot stay.
- ZWJ and ZWNJ stay beside a virama, and ZWNJ also inside a word in Arabic script. Soft hyphens,
  other invisible characters and tatweel are removed, without separating.
- A line is left out if it has no word, or has digits, symbols or signs that are read out, such
  as % and &. That does not change the exit status.

The rule lexicon looks up whatever stands between two spaces in these ways, and the first match
counts:

- As it is written, so the lexicon may have `42` or `<noise>`.
- Regardless of case, Unicode form and the kind of apostrophe.
- As it is written, without the punctuation at its ends: `US,` finds US and not us.
- By the rule letters, applied to the lexicon too, longest match first.
- In parts, if it has hyphens and the lexicon has every part.

What is still not found is treated as by letters, and passed on for words-to-ids to name. A rule
file holds the one line --rule=NAME.
)";

int main(int argc, char** argv) {
  Program program(
      "Normalise transcripts: Unicode form, letter case and punctuation.\n"
      "Takes two tables, or two plain files with a sentence on each line.",
      "normalize-text --rejects=rejects.txt ark:text ark,t:normal.txt", kNotes);
  const auto& rule = program.Option("rule", "letters",
                                    "letters or letters-turkic; lexicon, as --words spells them; "
                                    "or none, for only NFC and spaces");
  const auto& rule_file =
      program.Option("rule-file", "", "A model's text.conf, which gives the rule instead");
  const auto& words = program.Option("words", "", "A words.txt; only the rule lexicon reads it");
  const auto& rejects_name = program.Option(
      "rejects", "", "Gets the key or line number and the cause of each line that is left out");
  const auto& keep_all = program.Option(
      "keep-all", false, "Also write lines that are empty or have digits or symbols, for scoring");
  const auto& input = program.Argument("text-in");
  const auto& output = program.Argument("text-out");

  return program.Run(argc, argv, [&] {
    const TextRule normalize = MakeRule(rule_file.empty() ? rule : ReadRuleName(rule_file), words);
    std::optional<Output> rejects;
    if (!rejects_name.empty()) rejects.emplace(rejects_name);
    const Filter filter = [&](auto key, auto place, auto text) -> std::optional<Sentence> {
      NormalizedText normal = WithContext(place, [&] { return normalize(text); });
      const std::optional<std::string> fault = normal.Fault();
      if (keep_all || !fault) return std::move(normal.words);
      rejects ? rejects->Write(fmt::format("{}\t{}\n", key, *fault))
              : Warn("Skipping {}: {}", place, *fault);
      return std::nullopt;
    };
    (AreTables(input, output) ? FilterTable : FilterLines)(input, output, filter);
    if (rejects) rejects->Commit();
  });
}
