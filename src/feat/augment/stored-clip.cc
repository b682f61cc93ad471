#include "feat/augment/stored-clip.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace jebena {
namespace {

// A WAV file's header, where nothing comes between its format and its samples.
struct PlainHeader {
  using Id = std::array<char, 4>;

  [[nodiscard]] bool IsMonoPcm16() const {
    return riff == Id{'R', 'I', 'F', 'F'} && data == Id{'d', 'a', 't', 'a'} && encoding == 1 &&
           channels == 1 && bits_per_sample == 16;
  }

  Id riff;
  uint32_t riff_bytes;
  Id wave, format;
  uint32_t format_bytes;
  uint16_t encoding, channels;
  uint32_t sample_rate, bytes_per_second;
  uint16_t block_bytes, bits_per_sample;
  Id data;
  uint32_t data_bytes;
};

}  // namespace

StoredClip::StoredClip(std::string_view location, int sample_rate)
    : reader_(RangedName::Split(location).name) {
  reader_.BeginBinary();
  reader_.Locating([&] {
    const auto header = reader_.Raw<PlainHeader>();
    Require(header.IsMonoPcm16(), "expected 16-bit WAV of one channel, as wav-resample writes it");
    Require(std::cmp_equal(header.sample_rate, sample_rate),
            "the audio is at {} Hz and the features at {}; wav-resample converts it",
            header.sample_rate, sample_rate);
    offset_ = reader_.input().offset();
    size_ = static_cast<int>(header.data_bytes / sizeof(int16_t));
    if (const auto range = RangedName::Split(location).range) {
      const std::vector<int> ends = ParseList<int>(*range, ':');
      Require(ends.size() == 2 && ends[0] >= 0 && ends[0] <= ends[1] && ends[0] < size_,
              "expected a range first:last within its {} samples, found {}", size_, Quote(*range));
      offset_ += ends[0] * int64_t{sizeof(int16_t)};
      size_ = std::min(ends[1], size_ - 1) + 1 - ends[0];
    }
  });
}

std::vector<float> StoredClip::Read(int first, int count) {
  JEBENA_CHECK(first >= 0 && count <= size_ - first);
  return reader_.Locating([&] {
    reader_.Seek(offset_ + first * int64_t{sizeof(int16_t)});
    const std::vector<int16_t> samples = reader_.RawArray<int16_t>(count);
    return std::vector<float>(samples.begin(), samples.end());
  });
}

}  // namespace jebena
