#include "base/log.h"
#include "cli/program.h"
#include "io/tally.h"
#include "lang/missing-words.h"
#include "lang/symbols.h"
#include "text/sentences.h"
#include "text/tokenizer.h"
#include "text/unicode.h"

using namespace jebena;

namespace {

// A hint in brackets, where the cause is not obvious.
std::string WhyMissing(const std::string& word, const SymbolTable& words) {
  if (!IsWord(word)) return " (it is reserved)";
  if (!IsUtf8(word)) return " (it is not UTF-8)";
  const std::string folded = Fold(word);
  for (const auto& [id, known] : words.symbols()) {
    if (IsUtf8(known) && Fold(known) == folded && FindWord(words, known)) {
      return fmt::format(" (but {} is)", Quote(known));
    }
  }
  return "";
}

}  // namespace

int main(int argc, char** argv) {
  Program program("Replace the words of transcripts by their numbers.",
                  "words-to-ids lang/words.txt ark:text ark,t:text.int");
  const auto& oov =
      program.Option("oov", "", "Stands for words that the lexicon lacks; else they are an error");
  const auto& table = program.Argument("words.txt");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("ids-wspecifier");

  return program.Run(argc, argv, [&] {
    const SymbolTable words = SymbolTable::Read(table);
    const Vocabulary vocabulary = VocabularyOf(words);
    const std::optional<int> oov_id = FindWord(words, vocabulary.Spelling(oov));
    Require(oov.empty() || oov_id, "--oov: {} has no word {}", table, Quote(oov));

    TableReader<Sentence> transcripts(input);
    TableWriter<std::vector<int>> writer(output);
    std::set<std::string> missing;
    std::string first_word;
    std::string first_key;
    ForEachEntry(transcripts, [&](const std::string& first_field, const Sentence& fields) {
      const auto [key, text] = SplitTranscript(first_field, fields, vocabulary);
      std::vector<int> ids;
      for (const std::string& word : text) {
        if (IsSentenceMark(word)) continue;
        const std::optional<int> id = FindWord(words, word);
        if (!id && missing.empty()) std::tie(first_word, first_key) = std::tie(word, key);
        if (!id) missing.insert(word);
        ids.push_back(id.value_or(oov_id.value_or(kEpsilon)));
      }
      if (oov_id || missing.empty()) writer.Write(key, ids);
    });

    if (missing.erase(first_word) > 0) {
      std::string fault = fmt::format("{}: utterance {}: the word {} is not in the lexicon",
                                      transcripts.name(), Quote(first_key), Quote(first_word));
      fault += WhyMissing(first_word, words);
      if (!missing.empty()) {
        fault += fmt::format(", nor {} more: {}", missing.size(), QuoteSome(missing));
      }
      Require(oov_id.has_value(), "{}", fault);
      Warn("{}; wrote {} instead", fault, Quote(oov));
    }
    writer.Commit();
  });
}
