#include "cli/program.h"
#include "fst/spelled-words.h"
#include "fst/symbol-map.h"
#include "io/tally.h"
#include "text/unicode.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Replace numbers by their words, or with phones.txt by their phones.\n"
      "The pieces of a spelled word are joined.",
      "ids-to-words lang/words.txt ark:text.int ark,t:-");
  const auto& table = program.Argument("words.txt");
  const auto& input = program.Argument("ids-rspecifier");
  const auto& output = program.Argument("text-wspecifier");

  return program.Run(argc, argv, [&] {
    const SymbolTable symbols = SymbolTable::Read(table);
    TransformTable<std::vector<int>, std::vector<std::string>>(
        input, output, [&](const std::string&, const std::vector<int>& ids) {
          std::vector<std::string> words;
          words.reserve(ids.size());
          for (const int id : ids) {
            const WordPiece piece = WordPiece::Of(symbols, id);
            if (piece.begins_word() || words.empty()) words.emplace_back();
            words.back() += piece.text;
            if (!piece.begins_word()) words.back() = Nfc(words.back());  // Jamo become syllables.
          }
          return words;
        });
  });
}
