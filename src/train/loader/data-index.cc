#include "train/loader/data-index.h"

#include <array>
#include <filesystem>
#include <utility>

#include "base/text.h"
#include "io/lines.h"

namespace jebena {
namespace {

IndexEntry ParseEntry(std::string_view line) {
  std::array<std::string_view, 4> words;
  FirstWord parts{.rest = line};
  for (std::string_view& word : words) word = (parts = SplitFirstWord(parts.rest)).word;
  const std::optional<int> length = TryParse<int>(words[1]);
  const std::optional<int> min_frames = TryParse<int>(words[2]);
  if (parts.rest.empty() || length.value_or(0) <= 0 || min_frames.value_or(0) <= 0) {
    throw Error("expected a line of nnet-index-data, found {}", Quote(line));
  }
  return {std::string(words[0]),
          {*length, *min_frames},
          std::string(words[3]),
          std::string(parts.rest)};
}

}  // namespace

std::string IndexEntry::Line() const {
  return fmt::format("{} {} {} {} {}\n", key, size.length, size.min_frames, targets, input);
}

DataIndex::DataIndex(std::string file) : file_(std::move(file)) {
  LineReader lines(file_);
  Require(std::filesystem::is_regular_file(file_), "{}: an index must be a file", file_);
  for (int64_t offset = 0; const std::optional<std::string> line = lines.Next();
       offset = lines.input().offset()) {
    sizes_.push_back(WithContext(lines.Place(), [&] { return ParseEntry(*line).size; }));
    offsets_.push_back(offset);
  }
  Require(!sizes_.empty(), "{}: it lists no utterance", file_);
}

IndexEntry DataIndex::Read(int utterance) const {
  LineReader lines(fmt::format("{}:{}", file_, offsets_[utterance]));
  IndexEntry entry =
      WithContext(lines.Place(), [&] { return ParseEntry(lines.Next().value_or("")); });
  entry.targets = std::filesystem::path(file_).parent_path() / entry.targets;
  CheckNameFromFile(entry.targets);
  CheckNameFromFile(entry.input);
  return entry;
}

}  // namespace jebena
