#include "train/loader/make-index.h"

#include <algorithm>

#include "base/text.h"
#include "io/progress.h"
#include "io/tally.h"

namespace jebena {

void MakeIndex(const std::string& script, const Inputs& inputs, TargetIndexer& targets,
               const std::string& index) {
  const std::string archive_name = fmt::format("{}.ark", BaseName(index));
  Require(FileName::ForWriting(index).kind == FileName::Kind::kFile &&
              std::ranges::none_of(archive_name, IsSpace),
          "{}: an index must be a file, with no space in its own name", index);
  LineReader lines(script);
  Output listing(index);
  Output archive(index + ".ark");
  Writer writer(archive, Encoding::kBinary);
  Tally tally(lines.input().name());
  while (const std::optional<ScriptEntry> source = NextScriptEntry(lines)) {
    tally.Process(source->key, [&] {
      CheckNameFromFile(source->name);
      IndexEntry entry{source->key, {inputs.Measure(source->name)}, "", source->name};
      const auto begin = [&]() -> Writer& {
        writer.Token(entry.key);
        entry.targets = fmt::format("{}:{}", archive_name, archive.offset());
        return writer;
      };
      entry.size.min_frames = targets.Store(entry.key, inputs.Frames(entry.size.length), begin);
      listing.Write(entry.Line());
    });
    NoteProgress(lines.input());
  }
  EndProgress(lines.input());
  targets.Close();
  tally.Finish();
  listing.Close();
  archive.Commit();
  listing.Commit();
}

}  // namespace jebena
