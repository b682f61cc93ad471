#include "cli/program.h"
#include "io/output.h"
#include "lang/arpa.h"
#include "lang/symbols.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Check a language model, and list its words, one on each line.",
                  "arpa-to-words lm.arpa words.list");
  const auto& input = program.Argument("arpa-in");
  const auto& output = program.Argument("words-out");

  return program.Run(argc, argv, [&] {
    const NgramModel model = ReadArpa(input);
    std::string text;
    for (const auto& [number, word] : model.words().symbols()) {
      if (IsWord(word)) text += word + '\n';
    }
    WriteText(output, text);
  });
}
