#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "feat/wave.h"
#include "io/file-name.h"
#include "io/output.h"
#include "io/progress.h"
#include "io/script-file.h"
#include "program/program.h"

using namespace jebena;

namespace {

// Beyond this, a frame's power spectrum overflows a float.
constexpr float kMaxSample = 1e15F;

// Throws the cause alone, as the line that gets it has the key.
WaveLength Probe(const ScriptEntry& entry, float min_duration) {
  CheckNameFromFile(entry.name);
  Reader reader(entry.name);
  reader.set_key(entry.key);
  Require(reader.input().PeekByte() != Input::kEnd, "the file is empty");
  const Wave wave = Decode<Wave>(reader, std::nullopt);
  reader.input().Close();
  Require(std::ranges::all_of(wave.samples.values(),
                              [](float sample) { return std::abs(sample) <= kMaxSample; }),
          "the audio has a sample that is far out of range");
  Require(wave.length().Seconds() >= min_duration, "the audio is too short: {:.2g} s",
          wave.length().Seconds());
  return wave.length();
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Decode each recording, and list the good ones and the bad ones.\n"
      "A good one gets its key, seconds and sample rate, and a bad one its key and the cause, with "
      "tabs between them.",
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
      std::optional<WaveLength> length;
      try {
        length = Probe(*entry, min_duration);
      } catch (const ForbiddenError&) {
        throw;
      } catch (const Error& error) {
        bad.Write(fmt::format("{}\t{}\n", entry->key, error.what()));
      }
      if (length) {
        good.Write(
            fmt::format("{}\t{:.4f}\t{}\n", entry->key, length->Seconds(), length->sample_rate));
      }
      NoteProgress(lines.input());
    }
    EndProgress(lines.input());
    good.Close();
    bad.Commit();
    good.Commit();
  });
}
