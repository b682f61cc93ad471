#include <chrono>

#include "base/json.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "feat/audio-stream.h"
#include "feat/pause-cutter.h"
#include "io/output.h"
#include "speech/live-recognizer.h"

using namespace jebena;

namespace {

void Print(const JsonValue& line) { WriteText("-", JsonText(line) + '\n'); }

void PrintUtterance(const std::vector<HeardWord>& heard) {
  JsonValue words = JsonValue::array();
  for (const auto& [word, start, end, confidence] : heard)
    words.push_back({{"word", word}, {"start", start}, {"end", end}, {"confidence", confidence}});
  Print({{"words", words}});
}

// Returns the seconds of audio until the next time, which leave most of the time for the rest.
double PrintWordsSoFar(LiveRecognizer& recognizer) {
  constexpr double kLeastInterval = 0.25;
  const auto began = std::chrono::steady_clock::now();
  Print({{"partial", recognizer.WordsSoFar()}});
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  return std::max(kLeastInterval, 4 * spent.count());
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Recognise a stream of audio, and print a line of JSON for each utterance as it ends.\n"
      "The folder is any recognizer's. The audio is WAV, or bare 16-bit samples of one channel.",
      "recognize-live vosk a.wav");
  ComputeOptions compute{.device = {.prefers_gpu = false}};
  compute.Bind(program.options());
  const auto& pause = program.Option(
      "pause", 0.6F, "Seconds of silence that end an utterance; a Vosk model has its own rules");
  const auto& raw_rate =
      program.Option("sample-rate", 0, "Of bare samples; with 0, that of the model");
  const auto& shows_partials =
      program.Option("partial", false, "Also print the words so far, a few times a second");
  const auto& folder = program.Argument("model-dir");
  const auto& audio_name = program.Argument("audio");

  const auto recognize = [&](Device device) {
    const auto recognizer = LiveRecognizer::Open(device, folder, pause, "0", PrintUtterance);
    Input input(audio_name);
    WithContext(input.name(), [&] {
      AudioStream audio(input, raw_rate > 0 ? raw_rate : recognizer->sample_rate());
      double until_partial = 0;
      while (std::optional<Wave> part = audio.Next()) {
        until_partial -= part->length().Seconds();
        recognizer->Accept(std::move(*part));
        // A file is not waited for.
        if (shows_partials && until_partial < 0 && !input.BytesLeft())
          until_partial = PrintWordsSoFar(*recognizer);
      }
      recognizer->Finish();
    });
    input.Close();
  };
  return program.Run(argc, argv, [&] {
    constexpr int kMostHertz = 1'000'000;
    Require(raw_rate >= 0 && raw_rate <= kMostHertz, "--sample-rate must be from 0 to {}",
            kMostHertz);
    Require(pause >= Cutting::kLeastPause && pause <= Cutting::kMostPause,
            "--pause must be from {} to {}", Cutting::kLeastPause, Cutting::kMostPause);
    RunOnDevice(compute, recognize);
  });
}
