#include "feat/audio/mpeg.h"

#include <mpg123.h>

#include <array>
#include <memory>
#include <utility>

#include "feat/audio/declared-size.h"
#include "feat/audio/fields.h"
#include "feat/audio/format.h"

namespace jebena {
namespace {

// Decodes as many frames as a Xing header announces, without the encoder's delay and padding, or
// all frames if there is no such header.
class MpegDecoder {
 public:
  MpegDecoder(std::string_view bytes, AudioFlaws& flaws) : bytes_(bytes), flaws_(flaws) {
    if (handle_ == nullptr) throw std::bad_alloc();
    Check(mpg123_param(handle_.get(), MPG123_ADD_FLAGS,
                       MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_GAPLESS | MPG123_SKIP_ID3V2 |
                           MPG123_NO_FRANKENSTEIN,
                       0));
    Check(mpg123_param(handle_.get(), MPG123_RESYNC_LIMIT, -1, 0));
    Check(mpg123_open_feed(handle_.get()));
  }

  // Returns what follows the last frame and its tags.
  std::string_view Decode(Track& track) {
    int64_t declared = 0;
    int64_t found = 0;
    long rate = 0;  // NOLINT(google-runtime-int): as libmpg123 declares it.
    int channels = 0;
    bool is_done = false;
    while (true) {
      unsigned char* audio = nullptr;
      size_t size = 0;
      const int status = mpg123_decode_frame(handle_.get(), nullptr, &audio, &size);
      is_done = status == MPG123_DONE;
      if (is_done || (status == MPG123_NEED_MORE && !Feed())) break;
      if (status == MPG123_NEED_MORE) continue;
      if (status == MPG123_NEW_FORMAT) {
        if (rate == 0) declared = mpg123_length(handle_.get());
        Check(mpg123_getformat(handle_.get(), &rate, &channels, nullptr));
        continue;
      }
      Check(status);
      PassFrame();
      const auto* samples = reinterpret_cast<const float*>(audio);
      track.Append(static_cast<int>(rate), channels, {samples, size / sizeof(float)});
      found += static_cast<int64_t>(size / sizeof(float)) / channels;
    }
    if (end_ == 0) return {};
    Require(skipped_ <= end_ / 2, "most of it is not made of frames");
    constexpr int kFrameSamples = 1152;  // Some encoders count the header's own frame.
    if (found < declared - kFrameSamples) {
      flaws_.ReportLoss("the audio is cut short: {} of {} samples are there", found, declared);
    }
    if (declared <= 0) NoteZerosAtEnd(bytes_, flaws_);
    const std::string_view rest = SkipTags(Field(bytes_, end_));
    if (is_done || !rest.starts_with('\xff')) return rest;
    flaws_.ReportLoss("the audio is cut short: it ends inside a frame");
    return {};
  }

 private:
  void Check(int status) const {
    Require(status == MPG123_OK, "{}", mpg123_strerror(handle_.get()));
  }

  bool Feed() {
    const std::string_view block = Field(bytes_, fed_, 1 << 16);
    if (block.empty()) return false;
    Check(mpg123_feed(handle_.get(), reinterpret_cast<const unsigned char*>(block.data()),
                      block.size()));
    fed_ += block.size();
    return true;
  }

  // Between frames there may be tags, where files were joined, and nothing else.
  void PassFrame() {
    const auto start = static_cast<size_t>(mpg123_framepos(handle_.get()));
    if (end_ > 0 && start > end_ && !StartsWithTag(Field(bytes_, end_))) {
      flaws_.ReportLoss("the audio is damaged: {} bytes between two frames cannot be decoded",
                        start - end_);
      skipped_ += start - end_;
    }
    mpg123_frameinfo frame{};
    Check(mpg123_info(handle_.get(), &frame));
    end_ = start + frame.framesize;
  }

  std::string_view bytes_;
  AudioFlaws& flaws_;
  size_t fed_ = 0;
  size_t end_ = 0;  // Of the latest frame.
  size_t skipped_ = 0;
  std::unique_ptr<mpg123_handle, decltype(&mpg123_delete)> handle_{mpg123_new(nullptr, nullptr),
                                                                   mpg123_delete};
};

// Of the Layer III frame that `bytes` start with, or 0.
size_t Mp3FrameSize(std::string_view bytes) {
  using Kilobits = std::array<int, 16>;
  constexpr Kilobits kOfMpeg1 = {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320};
  constexpr Kilobits kOfMpeg2 = {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160};
  constexpr std::array kRates = {44100, 48000, 32000, 0};
  constexpr std::array kRateDivisors = {4, 0, 2, 1};  // MPEG 2.5, none, 2 and 1.
  const uint64_t header = BigEndian(bytes, 0, 3);
  const int divisor = kRateDivisors[header >> 11 & 3];
  const int rate = kRates[header >> 2 & 3];
  const int kilobits = (divisor == 1 ? kOfMpeg1 : kOfMpeg2)[header >> 4 & 15];
  if ((header & 0xffe600) != 0xffe200 || divisor == 0 || rate == 0 || kilobits == 0) return 0;
  const int samples = divisor == 1 ? 1152 : 576;
  return samples * 125 * kilobits / (rate / divisor) + (header >> 1 & 1);
}

}  // namespace

std::optional<std::string_view> FromFirstMp3Frame(std::string_view file) {
  constexpr size_t kLongestFrame = 1441;
  constexpr int kFramesInARow = 8;  // Other bytes look like fewer.
  for (size_t start = 1; start < kLongestFrame; ++start) {
    std::string_view rest = Field(file, start);
    int frames = 0;
    for (size_t size = 0; frames < kFramesInARow && (size = Mp3FrameSize(rest)) > 0; ++frames) {
      rest = Field(rest, size);
    }
    if (frames == kFramesInARow) return Field(file, start);
  }
  return std::nullopt;
}

void DecodeMpeg(std::string_view file, Track& track, AudioFlaws& flaws) {
  const int64_t before = track.length();
  do {
    file = MpegDecoder(file, flaws).Decode(track);
  } while (IdentifyAudio(file).container == Container::kMpeg);
  if (file.size() >= kNegligibleBytes) {
    flaws.ReportWarning("{} bytes after the last MP3 frame are left out", file.size());
  }
  Require(track.length() > before, "the audio has no samples");
}

}  // namespace jebena
