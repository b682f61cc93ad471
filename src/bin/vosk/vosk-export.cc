#include "cli/program.h"
#include "exchange/vosk/export-vosk.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Write a chain model with its lexicon and language model as the folder of a Vosk model.\n"
      "Its phones are those of make-lang, and have no positions in words yet.",
      "vosk-export --arpa=lm.arpa --fbank-config=fbank.conf lexicon.txt lang/phones.txt tree 1.mdl "
      "exported");
  VoskExportOptions options;
  options.Bind(program.options());
  const auto& lexicon = program.Argument("lexicon");
  const auto& phones = program.Argument("phones.txt");
  const auto& tree = program.Argument("tree");
  const auto& model = program.Argument("model");
  const auto& output = program.Argument("vosk-dir-out");

  return program.Run(argc, argv, [&] {
    options.Validate();
    ExportVosk({lexicon, phones, tree, model}, options, VoskFolder::New(output));
  });
}
