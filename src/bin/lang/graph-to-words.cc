#include <set>

#include "cli/program.h"
#include "fst/wfst-codec.h"
#include "io/output.h"
#include "lang/symbols.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("List the words that a decoding graph can put out, one on each line.",
                  "graph-to-words lang/words.txt HCLG.fst -");
  const auto& table = program.Argument("words.txt");
  const auto& input = program.Argument("graph-in");
  const auto& output = program.Argument("words-out");

  return program.Run(argc, argv, [&] {
    const SymbolTable words = SymbolTable::Read(table);
    const auto graph = ReadObject<Wfst>(input);
    std::set<int> labels;
    ForEachArc(graph, [&](const Wfst::Arc& arc) { labels.insert(arc.output); });
    std::string text;
    for (const int label : labels) {
      const std::string& word = words.SymbolOf(label);
      if (FindWord(words, word)) text += word + '\n';
    }
    WriteText(output, text);
  });
}
