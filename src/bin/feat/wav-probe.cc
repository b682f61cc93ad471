#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include "base/log.h"
#include "cli/program.h"
#include "feat/wave.h"
#include "io/file-name.h"
#include "io/output.h"
#include "io/progress.h"
#include "io/script-file.h"

using namespace jebena;

namespace {

// The furthest that a sample lies from the mean of its channel.
double Peak(const Wave& wave) {
  double peak = 0;
  for (int channel = 0; channel < wave.channels(); ++channel) {
    const std::span<const float> samples = wave.samples.Row(channel);
    const auto [lowest, highest] = std::ranges::minmax(samples);
    if (lowest == highest) continue;
    const double mean = std::reduce(samples.begin(), samples.end(), 0.0) / wave.samples.cols();
    peak = std::max({peak, highest - mean, mean - lowest});
  }
  return peak;
}

// Throws the cause alone, as the line that gets it has the key.
Wave Probe(const ScriptEntry& entry, float min_duration) {
  CheckNameFromFile(entry.name);
  Reader reader(entry.name);
  reader.set_key(entry.key);
  Require(reader.input().PeekByte() != Input::kEnd, "the file is empty");
  AudioFlaws flaws;
  Wave wave = ReadAudio(reader, flaws);
  reader.input().Close();
  Require(flaws.loss.empty(), "{}", flaws.loss);
  Require(wave.length().Seconds() >= min_duration, "the audio is too short: {:.2g} s",
          wave.length().Seconds());
  for (const std::string& warning : flaws.warnings) Warn("{}: {}", reader.Place(), warning);
  return wave;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Decode each recording, and list the good ones and the bad ones.\n"
      "A good one gets its key, seconds, sample rate and peak, and a bad one its key and the\n"
      "cause, with tabs between them. The peak leaves out any DC offset: it is 0 for digital\n"
      "silence, and 32768 at full scale. A recording that is cut short or damaged is bad.",
      "wav-probe wav.scp audio.tsv faults.tsv");
  const auto& min_duration =
      program.Option("min-duration", 0.0F, "Shorter audio is bad; in seconds");
  const auto& input = program.Argument("wav-scp");
  const auto& good_name = program.Argument("audio-out");
  const auto& bad_name = program.Argument("faults-out");

  return program.Run(argc, argv, [&] {
    LineReader lines(input);
    Output good(good_name);
    Output bad(bad_name);
    while (const std::optional<ScriptEntry> entry = NextScriptEntry(lines)) {
      std::optional<Wave> wave;
      try {
        wave = Probe(*entry, min_duration);
      } catch (const ForbiddenError&) {
        throw;
      } catch (const Error& error) {
        bad.Write(fmt::format("{}\t{}\n", entry->key, error.what()));
      }
      if (wave) {
        good.Write(fmt::format("{}\t{:.4f}\t{}\t{:g}\n", entry->key, wave->length().Seconds(),
                               wave->sample_rate, Peak(*wave)));
      }
      NoteProgress(lines.input());
    }
    EndProgress(lines.input());
    good.Close();
    bad.Commit();
    good.Commit();
  });
}
