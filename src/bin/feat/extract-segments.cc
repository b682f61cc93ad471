#include <unordered_set>

#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "feat/segment.h"
#include "io/lines.h"
#include "io/table-lookup.h"
#include "io/tally.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
In a recording of several channels, a segment must name its own, unless --mix-channels is given.
As in Kaldi, a segment of exactly --min-segment-length may be skipped or kept, as rounding falls.
)";

int main(int argc, char** argv) {
  Program program(
      "Cut utterances out of recordings.\n"
      "Each line of the segments file is: utterance recording start end [channel]. Times are in\n"
      "seconds, and an end of -1 is the end of the recording. Channels count from 0.",
      "extract-segments scp:wav.scp segments ark:segments.ark", kNotes);
  SegmentOptions options;
  options.Bind(program.options());
  const auto& input = program.Argument("wav-rspecifier");
  const auto& segments = program.Argument("segments-in");
  const auto& output = program.Argument("wav-wspecifier");

  return program.Run(argc, argv, [&] {
    TableLookup<Wave> recordings(input);
    LineReader lines(segments);
    TableWriter<Wave> writer(output);
    Tally tally(lines.input().name());
    std::unordered_set<std::string> keys;
    while (const std::optional<std::string> line = lines.Next()) {
      const FirstWord parts = SplitFirstWord(*line);
      if (!keys.emplace(parts.word).second) {
        Warn("{}: the key {} is repeated; both entries are used", lines.Place(), Quote(parts.word));
      }
      tally.Process(parts.word, [&] {
        const Segment segment = Segment::Parse(parts.rest);
        writer.Write(parts.word, CutSegment(recordings.At(segment.recording), segment, options));
      });
    }
    recordings.Close();
    tally.Finish();
    writer.Commit();
  });
}
