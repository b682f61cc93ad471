#include "base/log.h"
#include "graphs/missing-words.h"
#include "graphs/symbols.h"
#include "program/program.h"
#include "program/tally.h"

using namespace jebena;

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
    const std::optional<int> stand_in = FindWord(words, oov);
    Require(oov.empty() || stand_in, "--oov: {} has no word {}", table, Quote(oov));

    TableReader<std::vector<std::string>> transcripts(input);
    TableWriter<std::vector<int>> writer(output);
    std::set<std::string> missing;
    std::string first_word;
    std::string first_key;
    ForEachEntry(transcripts, [&](const std::string& key, const std::vector<std::string>& text) {
      std::vector<int> ids;
      for (const std::string& word : text) {
        if (IsSentenceMark(word)) continue;
        const std::optional<int> id = FindWord(words, word);
        if (!id && missing.empty()) std::tie(first_word, first_key) = std::tie(word, key);
        if (!id) missing.insert(word);
        ids.push_back(id.value_or(stand_in.value_or(kEpsilon)));
      }
      if (stand_in || missing.empty()) writer.Write(key, ids);
    });

    if (missing.erase(first_word) > 0) {
      std::string fault = fmt::format("{}: utterance {}: the word {} is not in the lexicon",
                                      transcripts.name(), Quote(first_key), Quote(first_word));
      if (!missing.empty()) {
        fault += fmt::format(", nor {} more: {}", missing.size(), QuoteSome(missing));
      }
      Require(stand_in.has_value(), "{}", fault);
      Warn("{}; wrote {} instead", fault, Quote(oov));
    }
    writer.Commit();
  });
}
