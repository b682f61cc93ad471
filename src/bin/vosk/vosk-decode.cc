#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "decode/ctm-writer.h"
#include "exchange/vosk/recognizer.h"
#include "feat/utterances.h"
#include "io/table-writer.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Audio comes in pieces of 0.2 s, and utterances end by the model's endpoint rules. The i-vector
follows what the best path takes for speech. The look-ahead pair is composed while the search
runs. Words, times and confidences are those of minimum Bayes risk.

Three things differ from Vosk. The dither is another. A recurrence, or pooling, starts anew 100
frames before each chunk, where Vosk keeps its state. And audio is resampled upward even if the
model does not allow that.
)";

int main(int argc, char** argv) {
  Program program(
      "Recognise audio with the folder of a Vosk model, as a stream, as Vosk does.\n"
      "The CTM file has lines `utt 1 start duration word confidence`.",
      "vosk-decode vosk scp:wav.scp ark,t:- words.ctm", kNotes);
  ComputeOptions compute{.device = {.prefers_gpu = false}};
  compute.Bind(program.options());
  const auto& folder = program.Argument("vosk-dir");
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("text-wspecifier");
  const auto& ctm_name = program.OptionalArgument("ctm-out");

  const auto decode = [&](Device device) {
    constexpr float kSecondsInMemory = 60;
    VoskRecognizer recognizer(device, VoskFolder::Open(folder));
    UtteranceTable audio(input, {kSecondsInMemory});
    TableWriter<std::vector<std::string>> writer(output);
    std::optional<CtmWriter> ctm;
    if (ctm_name) ctm.emplace(*ctm_name, recognizer.frame_shift());
    std::vector<std::string> text;
    audio.ForEach([&](const Utterance& piece) {
      const auto consume = [&](const std::vector<TimedWord>& words) {
        for (const auto& [word, confidence, time] : words) {
          text.push_back(recognizer.words().SymbolOf(word));
          if (ctm)
            ctm->Write(piece.recording, time.begin, time.end - time.begin, text.back(), confidence);
        }
      };
      if (piece.start == 0) {
        recognizer.Restart(piece.recording);
        text.clear();
      }
      recognizer.Accept(piece.wave, consume);
      if (!piece.is_last) return;
      recognizer.Finish(consume);
      writer.Write(piece.recording, text);
    });
    writer.Close();
    if (ctm) ctm->Commit();
    writer.Commit();
  };
  return program.Run(argc, argv, [&] { RunOnDevice(compute, decode); });
}
