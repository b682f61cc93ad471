#include "base/json.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "exchange/vosk/recognizer.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Check every file of a Vosk model, and describe it as JSON.\n"
      "A file that the model lacks is null.",
      "vosk-info --words=vosk-words.txt vosk");
  const auto& words_name =
      program.Option("words", "", "A file that gets its words, as a words.txt");
  const auto& path = program.Argument("vosk-dir");

  const auto describe = [&](Device device) {
    using enum VoskFile;
    const VoskFolder folder = VoskFolder::Open(path);
    const VoskRecognizer recognizer(device, folder);
    const VoskSettings& settings = recognizer.settings();
    const auto name_if = [&](VoskFile file, VoskFile sign) {
      return folder.Has(sign) ? JsonValue(folder.NameOf(file)) : JsonValue();
    };
    const SymbolTable& words = recognizer.words();
    if (!words_name.empty()) WriteText(words_name, words.ToText());
    const JsonValue info = {
        {"sample_rate", static_cast<int>(settings.features.frame.sample_frequency)},
        {"frame_subsampling_factor", settings.streaming.frame_subsampling_factor},
        {"frame_shift_ms", settings.features.frame.shift_ms},
        {"words", words.symbols().size() - 1},
        {"features", settings.features.cepstrum ? "mfcc" : "fbank"},
        {"features_config", folder.NameOf(settings.features_file)},
        {"global_cmvn", name_if(kGlobalCmvn, kGlobalCmvn)},
        {"ivector_folder", name_if(kIvectorFolder, kIvectorExtractor)},
        {"acoustic_model", folder.NameOf(kModel)},
        {"grammar", folder.NameOf(folder.Has(kHclg) ? kHclg : kGrammar)},
        {"has_word_boundaries", folder.Has(kWordBoundaries)},
        {"const_arpa", name_if(kConstArpa, kConstArpa)},
        {"rnnlm", name_if(kRnnlm, kRnnlm)}};
    WriteText("-", JsonText(info, 2) + '\n');
  };
  return program.Run(argc, argv, [&] { RunOnDevice({.device = {.device = "cpu"}}, describe); });
}
