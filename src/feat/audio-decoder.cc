#include "feat/audio-decoder.h"

#include <sndfile.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

constexpr float kFullScale = 32768;

// libsndfile's view of bytes in memory. Those between the end of `bytes` and `size` read as zeros.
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
    const std::string_view rest =
        file.bytes.substr(std::min(file.position, std::ssize(file.bytes)));
    char* const out = static_cast<char*>(destination);
    std::fill(out + rest.copy(out, count), out + count, 0);
    file.position += count;
    return count;
  }

  std::string_view bytes;
  sf_count_t size;
  sf_count_t position = 0;
};

class Decoder {
 public:
  Decoder(std::string_view bytes, int64_t size) : file_{.bytes = bytes, .size = size} {
    SF_VIRTUAL_IO io = {.get_filelen = MemoryFile::Size,
                        .seek = MemoryFile::Seek,
                        .read = MemoryFile::Read,
                        .write = nullptr,
                        .tell = MemoryFile::Tell};
    handle_.reset(sf_open_virtual(&io, SFM_READ, &info_, &file_));
    Require(handle_ != nullptr, "cannot read audio that starts with {}: {}",
            Quote(bytes.substr(0, bytes.starts_with("NIST_1A") ? 7 : 4)), sf_strerror(nullptr));
  }

  [[nodiscard]] const SF_INFO& info() const { return info_; }

  // The channels alternate. Full scale is 1.
  std::vector<float> ReadSamples() {
    constexpr sf_count_t kBlockValues = 1 << 12;
    const auto block = RoundUp<sf_count_t>(kBlockValues, info_.channels);
    // The header's count is trusted only as far as the file's size bears it out.
    const auto frames = std::clamp<sf_count_t>(info_.frames, 0, file_.size / info_.channels);
    std::vector<float> samples;
    samples.reserve(frames * info_.channels + block);
    while (true) {
      const size_t done = samples.size();
      samples.resize(done + block);
      const sf_count_t count = sf_read_float(handle_.get(), &samples[done], block);
      Require(sf_error(handle_.get()) == SF_ERR_NO_ERROR, "the audio is damaged: {}",
              sf_strerror(handle_.get()));
      samples.resize(done + std::max<sf_count_t>(count, 0));
      if (count <= 0) return samples;
    }
  }

 private:
  MemoryFile file_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle_{nullptr, sf_close};
};

void ScaleTo16Bits(std::vector<float>& samples) {
  int non_finite = 0;  // Without an early exit the loop is vectorised.
  for (float& sample : samples) {
    sample *= kFullScale;
    non_finite |= static_cast<int>(!std::isfinite(sample));
  }
  Require(non_finite == 0, "the audio has a sample that is NaN or infinite");
}

Matrix SplitChannels(std::vector<float> interleaved, int channels) {
  const size_t length = interleaved.size() / channels;
  Require(length <= INT_MAX, "the audio is longer than the limit of {} samples", INT_MAX);
  if (channels == 1) return {1, static_cast<int>(length), std::move(interleaved)};
  Matrix samples(channels, static_cast<int>(length));
  for (int channel = 0; channel < channels; ++channel) {
    const std::span<float> row = samples.Row(channel);
    for (size_t i = 0; i < length; ++i) row[i] = interleaved[i * channels + channel];
  }
  return samples;
}

}  // namespace

Wave DecodeAudio(std::string_view file) {
  Decoder decoder(file, std::ssize(file));
  const SF_INFO& info = decoder.info();
  std::vector<float> samples = decoder.ReadSamples();
  Require(!samples.empty(), "the audio has no samples");
  ScaleTo16Bits(samples);
  return {.sample_rate = info.samplerate,
          .samples = SplitChannels(std::move(samples), info.channels)};
}

WaveLength MeasureAudio(std::string_view header, int64_t file_bytes) {
  const Decoder decoder(header, file_bytes);
  Require(decoder.info().frames > 0, "the audio has no samples");
  return {.sample_rate = decoder.info().samplerate, .samples = decoder.info().frames};
}

}  // namespace jebena
