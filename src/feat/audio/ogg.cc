#include "feat/audio/ogg.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "feat/audio/fields.h"

namespace jebena {
namespace {

constexpr std::string_view kCapturePattern = "OggS";

struct Page {
  // Nothing if `bytes` end inside it.
  static std::optional<Page> Parse(std::string_view bytes) {
    constexpr size_t kHeaderBytes = 27;
    const size_t segments = BigEndian(bytes, kHeaderBytes - 1, 1);
    const size_t body = kHeaderBytes + segments;
    size_t size = body;
    for (const char length : Field(bytes, kHeaderBytes, segments)) {
      size += static_cast<uint8_t>(length);
    }
    if (size > bytes.size()) return std::nullopt;
    return Page{.bytes = bytes.substr(0, size),
                .body = bytes.substr(body, size - body),
                .is_first = (bytes[5] & 2) != 0,
                .is_last = (bytes[5] & 4) != 0,
                .serial = LittleEndian(bytes, 14, 4),
                .number = LittleEndian(bytes, 18, 4)};
  }

  [[nodiscard]] bool StartsAudio() const {
    constexpr std::array kCodecs = {"\1vorbis", "OpusHead", "\177FLAC", "Speex   "};
    return is_first &&
           std::ranges::any_of(kCodecs, [&](const char* codec) { return body.starts_with(codec); });
  }

  std::string_view bytes;
  std::string_view body;
  bool is_first;
  bool is_last;
  uint64_t serial;
  uint64_t number;
};

class Splitter {
 public:
  explicit Splitter(AudioFlaws& flaws) : flaws_(flaws) {}

  void Add(const Page& page) {
    // All streams of a link begin before any goes on.
    if (page.is_first && has_gone_on_) EndLink();
    has_gone_on_ = !page.is_first;
    if (page.StartsAudio()) {
      if (streams_.empty()) links_.emplace_back();
      streams_[page.serial] = {links_.back().size(), page};
      links_.back().emplace_back(page.bytes);
    } else if (const auto found = streams_.find(page.serial); found != streams_.end()) {
      auto& [index, latest] = found->second;
      if (page.number > latest.number + 1) {
        flaws_.ReportLoss("the audio is damaged: page {} of an Ogg stream is missing",
                          latest.number + 1);
      }
      links_.back()[index].Append(page.bytes);
      latest = page;
    }
  }

  std::vector<OggLink> Finish() && {
    EndLink();
    return std::move(links_);
  }

 private:
  struct Stream {
    size_t index;  // In its link.
    Page latest;
  };

  // Recordings of broadcasts and some voice messages lack the mark, so it proves no loss.
  void EndLink() {
    for (const auto& [serial, stream] : streams_) {
      if (stream.latest.is_last || !flaws_.loss.empty()) continue;
      flaws_.ReportWarning("the audio may be cut short: its Ogg stream has no end mark");
    }
    streams_.clear();
  }

  AudioFlaws& flaws_;
  std::vector<OggLink> links_;
  std::map<uint64_t, Stream> streams_;  // The audio of the current link, by serial number.
  bool has_gone_on_ = false;
};

}  // namespace

void OggStream::Append(std::string_view page) {
  if (gathered_.empty() && page.data() == adjacent_.data() + adjacent_.size()) {
    adjacent_ = {adjacent_.data(), adjacent_.size() + page.size()};
    return;
  }
  if (gathered_.empty()) gathered_ = adjacent_;
  gathered_ += page;
}

std::vector<OggLink> SplitOgg(std::string_view file, AudioFlaws& flaws) {
  Splitter splitter(flaws);
  while (!(file = Field(file, file.find(kCapturePattern))).empty()) {
    const std::optional<Page> page = Page::Parse(file);
    if (!page) {
      flaws.ReportLoss("the audio is cut short: it ends inside an Ogg page");
      break;
    }
    splitter.Add(*page);
    file.remove_prefix(page->bytes.size());
  }
  return std::move(splitter).Finish();
}

}  // namespace jebena
