#include "program/program.h"
#include "program/tally.h"
#include "wfst/symbol-table.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Replace numbers by their words, or with phones.txt by their phones.",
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
          for (const int id : ids) words.push_back(symbols.SymbolOf(id));
          return words;
        });
  });
}
