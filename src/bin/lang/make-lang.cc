#include "cli/program.h"
#include "lang/lang.h"
#include "text/unicode.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make a language directory from a lexicon.\n"
      "Each line of the lexicon is a word, perhaps probabilities, and phones. A word may have "
      "several lines.",
      "make-lang lexicon.txt lang");
  LangOptions options;
  program.options().Bind("silence-phone", options.silence_phone, "The phone of pauses");
  program.options().Bind("silence-probability", options.silence_probability,
                         "Of a pause at the start, and after each word");
  program.options().Bind("oov", options.oov, "The word of the lexicon that stands for all others");
  program.options().Bind("topology", options.topology,
                         "chain (one state to a phone), ctc, or hmm (three states)");
  program.options().Bind(
      "spelling", options.spelling,
      "The phones are letters: add the pieces in which a decoder spells new words");
  const auto& lexicon = program.Argument("lexicon");
  const auto& folder = program.Argument("lang-dir");

  return program.Run(argc, argv, [&] {
    options.oov = Nfc(options.oov);
    options.silence_phone = Nfc(options.silence_phone);
    WriteLang(ReadLexicon(lexicon), options, folder);
  });
}
