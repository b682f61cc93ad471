#include "cli/program.h"
#include "exchange/vosk/language-change.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make the graphs of a Vosk model anew, with more sentences or another language model.\n"
      "A new word without a pronunciation gets a guess. Only the files that change are written, "
      "so\n"
      "the output should be a copy of the model.",
      "cp -R vosk changed && echo 'Soy, yes.' | vosk-change-language --text=- --guesses=- vosk "
      "changed");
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
