#include "cli/program.h"
#include "feat/wave.h"
#include "io/tally.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Unlike Kaldi's, it gives the true duration of a file that is cut short, and not its header's
claim.
)";

int main(int argc, char** argv) {
  Program program("Give the duration of audio, in seconds.",
                  "wav-to-duration scp:wav.scp ark,t:utt2dur", kNotes);
  const auto& read_entire_file = program.Option(
      "read-entire-file", false, "Decode WAV files too, instead of going by their header and size");
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("durations-wspecifier");

  return program.Run(argc, argv, [&] {
    if (read_entire_file) {
      TransformTable<Wave, float>(input, output, [](const std::string&, const Wave& wave) {
        return static_cast<float>(wave.length().Seconds());
      });
    } else {
      TransformTable<WaveLength, float>(input, output, [](const std::string&, WaveLength length) {
        return static_cast<float>(length.Seconds());
      });
    }
  });
}
