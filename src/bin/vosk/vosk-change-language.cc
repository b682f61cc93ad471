#include "cli/program.h"
#include "exchange/vosk/language-change.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Published models come without a lexicon, and often without a tree, so both are recovered from the
graph. A context of phones that the graph lacks gets the pdfs of the most similar ones. The
transition model never changes. With --text:

- Of a look-ahead pair, Gr.fst gets the n-grams of both models, interpolated. If words are new,
  HCLr.fst is made anew, and loses any probabilities of pronunciations and pauses.
- The grammar of an HCLG.fst cannot be had back. So the old graph stays whole beside one of the
  new sentences, and a path may pass between them at a sentence's end. The tree is added if it is
  absent.
- In rescore/, G.carpa is interpolated likewise, and G.fst follows the graph.

With --arpa or --word-list, Gr.fst or HCLG.fst is made anew, and rescore/ is left out. Language
models are held in memory as n-grams, which takes several times the size of their files.
)";

int main(int argc, char** argv) {
  Program program(
      "Make the graphs of a Vosk model anew, with more sentences or another language model.\n"
      "A new word without a pronunciation gets a guess. Only the files that change are written, "
      "so\n"
      "the output should be a copy of the model.",
      "cp -R vosk changed && echo 'Soy, yes.' | vosk-change-language --text=- --guesses=- vosk "
      "changed",
      kNotes);
  LanguageChange change;
  change.Bind(program.options());
  const auto& input = program.Argument("vosk-dir");
  const auto& output = program.Argument("vosk-dir-out");

  return program.Run(argc, argv, [&] {
    change.Validate();
    const VoskFolder source = VoskFolder::Open(input);
    ChangeLanguage(source, change, source.Like(output));
  });
}
