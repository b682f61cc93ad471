#include "feat/audio/sndfile.h"

#include <sndfile.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "feat/audio/fields.h"

namespace jebena {
namespace {

// libsndfile's view of bytes in memory. Those between the end of the parts and `size` read as
// zeros.
struct MemoryFile {
  static MemoryFile& From(void* self) { return *static_cast<MemoryFile*>(self); }

  static sf_count_t Size(void* self) { return From(self).size; }
  static sf_count_t Tell(void* self) { return From(self).position; }

  static sf_count_t Seek(sf_count_t offset, int whence, void* self) {
    MemoryFile& file = From(self);
    const sf_count_t origin = whence == SEEK_CUR   ? file.position
                              : whence == SEEK_END ? file.size
                                                   : 0;
    return file.position = origin + std::clamp(offset, -origin, file.size - origin);
  }

  static sf_count_t Read(void* destination, sf_count_t wanted, void* self) {
    MemoryFile& file = From(self);
    const sf_count_t count = std::clamp<sf_count_t>(wanted, 0, file.size - file.position);
    const auto& [head, rest] = file.parts;
    char* const out = static_cast<char*>(destination);
    size_t done = Field(head, file.position).copy(out, count);
    if (const size_t next = file.position + done; next >= head.size())
      done += Field(rest, next - head.size()).copy(out + done, count - done);
    std::fill(out + done, out + count, 0);
    file.position += count;
    return count;
  }

  FileParts parts;
  sf_count_t size;
  sf_count_t position = 0;
};

class Decoder {
 public:
  explicit Decoder(FileParts parts)
      : Decoder(parts, std::ssize(parts.head) + std::ssize(parts.rest)) {}
  Decoder(FileParts parts, int64_t size) : file_{.parts = parts, .size = size} {
    SF_VIRTUAL_IO io = {.get_filelen = MemoryFile::Size,
                        .seek = MemoryFile::Seek,
                        .read = MemoryFile::Read,
                        .write = nullptr,
                        .tell = MemoryFile::Tell};
    handle_.reset(sf_open_virtual(&io, SFM_READ, &info_, &file_));
    if (handle_ == nullptr) throw UnknownEncoding("{}", sf_strerror(nullptr));
  }

  [[nodiscard]] const SF_INFO& info() const { return info_; }
  // What ended the reading; empty if nothing went wrong.
  [[nodiscard]] const std::string& error() const { return error_; }

  // Returns the number of samples per channel.
  int64_t Read(Track& track) {
    constexpr sf_count_t kBlockValues = 1 << 12;
    std::vector<float> block(RoundUp<sf_count_t>(kBlockValues, info_.channels));
    // The header's count is trusted only as far as the file's size bears it out.
    track.Expect(std::clamp<sf_count_t>(info_.frames, 0, file_.size / info_.channels) *
                 info_.channels);
    const int64_t before = track.length();
    for (sf_count_t count = 1; count > 0 && error_.empty();) {
      count = std::max<sf_count_t>(sf_read_float(handle_.get(), block.data(), Size(block)), 0);
      if (sf_error(handle_.get()) != SF_ERR_NO_ERROR) error_ = sf_strerror(handle_.get());
      track.Append(info_.samplerate, info_.channels, std::span(block).first(count));
    }
    Require(track.length() > before || error_.empty(), "the audio is cut short or damaged: {}",
            error_);
    Require(track.length() > before, "the audio has no samples");
    return track.length() - before;
  }

 private:
  MemoryFile file_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle_{nullptr, sf_close};
  std::string error_;
};

// Each FLAC frame ends with its CRC-16, so that of any number of whole frames is 0.
bool HasWholeFlacFrames(std::string_view file) {
  uint64_t start = 4;
  for (bool is_last = false; !is_last && start < file.size();) {  // Blocks of metadata.
    is_last = BigEndian(file, start, 1) >= 0x80;
    start += 4 + BigEndian(file, start + 1, 3);
  }
  uint16_t crc = 0;
  for (const char byte : Field(file, start)) {
    crc ^= static_cast<uint8_t>(byte) << 8;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1 ^ (crc >> 15) * 0x8005;
  }
  return crc == 0;
}

}  // namespace

void DecodeWithSndfile(FileParts file, Track& track, AudioFlaws& flaws) {
  Decoder decoder(file);
  const int64_t found = decoder.Read(track);
  Require(decoder.error().empty(), "the audio is cut short or damaged: {}", decoder.error());
  // A codec may miss its count by a part of a block.
  const sf_count_t declared = decoder.info().frames;
  if (declared != SF_COUNT_MAX && found < declared - decoder.info().samplerate / 20)
    flaws.ReportLoss("the audio is damaged: {} of {} samples are there", found, declared);
}

void DecodeFlac(std::string_view file, Track& track, AudioFlaws& flaws) {
  // The total has 36 bits, and decoders stop at it unless it is 0, which means unknown.
  constexpr size_t kTotal = 21;
  Require(file.size() > kTotal + 5, "the file ends inside its header");
  const auto declared = static_cast<int64_t>(BigEndian(file, kTotal, 5) & 0xfffffffff);
  std::string endless(file.substr(0, kTotal + 5));
  endless[kTotal] = static_cast<char>(endless[kTotal] & 0xf0);
  endless.replace(kTotal + 1, 4, 4, '\0');

  const int64_t found = Decoder({endless, file.substr(endless.size())}).Read(track);
  if (found == declared) return;  // Any error is about a tag after the last frame.
  if (found < declared) {
    flaws.ReportLoss("the audio is cut short or damaged: {} of {} samples are there", found,
                     declared);
  } else if (!HasWholeFlacFrames(file)) {
    flaws.ReportLoss("the audio is cut short or damaged: a FLAC frame is not whole");
  }
}

WaveLength MeasureWav(std::string_view header, int64_t file_bytes) {
  const Decoder decoder =
      WithContext("cannot read audio in WAV", [&] { return Decoder({header}, file_bytes); });
  Require(decoder.info().frames > 0, "the audio has no samples");
  return {.sample_rate = decoder.info().samplerate, .samples = decoder.info().frames};
}

}  // namespace jebena
