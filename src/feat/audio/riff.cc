#include "feat/audio/riff.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"
#include "feat/audio/append-bytes.h"
#include "feat/audio/declared-size.h"
#include "feat/audio/fields.h"
#include "feat/audio/format.h"

namespace jebena {
namespace {

constexpr int kIdBytes = 4;
constexpr int kHeaderBytes = 8;
constexpr int kFileHeaderBytes = 12;
constexpr int64_t kMaxDataBytes = UINT32_MAX - (1 << 16);  // Leaves room for the header.

bool MeansUnknown(uint32_t size) { return size == 0 || size == UINT32_MAX; }

// Real samples seldom pass for an id and a size of less than 16 MiB.
bool LooksLikeChunk(std::string_view bytes, bool is_big_endian) {
  const auto is_text = [](char c) { return c >= ' ' && c <= 'z'; };
  const uint64_t size = (is_big_endian ? BigEndian : LittleEndian)(bytes, kIdBytes, 4);
  return std::ranges::all_of(Field(bytes, 0, kIdBytes), is_text) && size < 1 << 24;
}

}  // namespace

bool StartsWithRiff(Input& input) {
  const std::string_view start = input.Peek(kFileHeaderBytes);
  // Other types of RIFF, such as AVI, have an error of their own.
  return (start.starts_with("RIFF") || start.starts_with("RIFX")) &&
         IdentifyAudio(start).container != Container::kUnsupported;
}

RiffReader::RiffReader(Input& input, AudioSource source, AudioFlaws& flaws)
    : input_(input), source_(source), flaws_(flaws), big_endian_(input.Peek(kIdBytes) == "RIFX") {
  const auto expect_chunk = [&] {
    std::optional<Chunk> chunk = PeekChunk();
    if (!chunk) throw Error("the WAV file ends inside its header");
    return std::move(*chunk);
  };
  const uint32_t riff_size = expect_chunk().size;
  declared_end_ = input_.offset() + kHeaderBytes + riff_size;
  AppendBytes(input_, kFileHeaderBytes, file_);
  Require(file_.ends_with("WAVE"), "expected WAV audio, found a RIFF file of type {}",
          Quote(file_.substr(kHeaderBytes)));

  Chunk chunk = expect_chunk();
  for (; chunk.id != "data"; chunk = expect_chunk()) {
    const std::string bytes = ReadChunk(chunk);
    if (chunk.id == "fmt ") file_ += bytes;
  }
  Require(file_.size() > kFileHeaderBytes, "the WAV file has no format chunk before its data");
  AppendBytes(input_, kHeaderBytes, file_);
  data_start_ = file_.size();
  if (!MeansUnknown(riff_size) && !IsPlaceholderSize(chunk.size)) {
    declared_data_bytes_ = chunk.size;
  }
}

std::string RiffReader::ReadFile() && {
  int64_t found = AppendBytes(input_, declared_data_bytes_.value_or(kMaxDataBytes + 1), file_);
  if (SamplesGoOn()) found += AppendUndeclaredSamples();
  SetDataSize(found);
  SkipToEnd(found);
  return std::move(file_);
}

std::optional<std::string> RiffReader::ReadPart(double seconds) {
  constexpr int kFormat = kFileHeaderBytes + kHeaderBytes;
  constexpr int64_t kMostBytes = 1 << 20;
  const auto number = big_endian_ ? BigEndian : LittleEndian;
  const auto bytes_per_second = static_cast<double>(number(file_, kFormat + 8, 4));
  const auto block = std::max<int64_t>(static_cast<int64_t>(number(file_, kFormat + 12, 2)), 1);
  if (declared_data_bytes_ == 0 && SamplesGoOn()) declared_data_bytes_.reset();
  const int64_t wanted =
      RoundUp(std::clamp<int64_t>(std::llround(seconds * bytes_per_second), 1, kMostBytes), block);
  const int64_t found =
      AppendBytes(input_, std::min(wanted, declared_data_bytes_.value_or(wanted)), file_);
  if (declared_data_bytes_) *declared_data_bytes_ -= found;
  if (found < block) return std::nullopt;
  StoreSizes(found);
  return std::exchange(file_, file_.substr(0, data_start_));
}

std::optional<RiffReader::Outline> RiffReader::ReadOutline() && {
  const int64_t left = input_.BytesLeft().value_or(0);
  const int64_t found = std::min(left, declared_data_bytes_.value_or(left));
  if (found < left) {
    input_.Seek(input_.offset() + found);
    if (SamplesGoOn()) return std::nullopt;
    SkipToEnd(found);
    if (StartsWithRiff(input_)) return std::nullopt;
  }
  SetDataSize(found);
  return Outline{.header = std::move(file_),
                 .file_bytes = static_cast<int64_t>(data_start_) + found};
}

std::optional<RiffReader::Chunk> RiffReader::PeekChunk() {
  const std::string_view header = input_.Peek(kHeaderBytes);
  if (header.size() < kHeaderBytes) return std::nullopt;
  const uint64_t size = (big_endian_ ? BigEndian : LittleEndian)(header, kIdBytes, 4);
  return Chunk{std::string(header.substr(0, kIdBytes)), static_cast<uint32_t>(size)};
}

std::string RiffReader::ReadChunk(const Chunk& chunk) {
  std::string bytes;
  AppendBytes(input_, int64_t{kHeaderBytes} + chunk.size, bytes);
  SkipPadding(chunk.size);
  bytes.resize(bytes.size() + bytes.size() % 2);
  return bytes;
}

// A byte should follow a chunk of odd size, but some writers leave it out. No id starts with a
// space or a control character.
void RiffReader::SkipPadding(int64_t chunk_size) {
  if (chunk_size % 2 == 0) return;
  const int next = input_.PeekByte();
  if (next == ' ' || IsControl(next)) input_.Skip(1);
}

// A recorder that is stopped by force leaves the sizes that it wrote last.
bool RiffReader::SamplesGoOn() {
  if (source_ == AudioSource::kArchive) return false;
  const std::string_view rest = input_.Peek(kNegligibleBytes);
  const auto is_other = [&](std::string_view bytes) {
    return bytes.starts_with("RIFF") || StartsWithTag(bytes) || LooksLikeChunk(bytes, big_endian_);
  };
  const bool may_be_padded = declared_data_bytes_.value_or(0) % 2 == 1;
  return rest.size() == kNegligibleBytes && !is_other(rest) &&
         !(may_be_padded && is_other(rest.substr(1)));
}

// Returns their number of bytes. Zeros alone are the padding of a block on a disk.
int64_t RiffReader::AppendUndeclaredSamples() {
  const size_t declared = file_.size();
  const int64_t count = AppendBytes(input_, kMaxDataBytes, file_);
  if (file_.find_first_not_of('\0', declared) == std::string::npos) {
    file_.resize(declared);
    return 0;
  }
  flaws_.ReportWarning("the header leaves out {} bytes of samples, which are read too", count);
  return count;
}

// The RIFF size is often a little wrong, so only whole chunks that it covers are passed over: what
// follows may be the next key of an archive.
void RiffReader::SkipToEnd(int64_t data_bytes) {
  if (input_.offset() < declared_end_) SkipPadding(data_bytes);
  while (input_.offset() + kHeaderBytes <= declared_end_) {
    const std::optional<Chunk> chunk = PeekChunk();
    if (!chunk || input_.offset() + kHeaderBytes + chunk->size > declared_end_) return;
    ReadChunk(*chunk);
  }
}

void RiffReader::SetDataSize(int64_t found) {
  Require(found > 0, "the audio has no samples");
  Require(found <= kMaxDataBytes, "the samples pass WAV's limit of 4 GiB");
  if (found < declared_data_bytes_.value_or(0)) {
    flaws_.ReportLoss("the audio is cut short: {} of {} bytes of samples are there", found,
                      declared_data_bytes_.value_or(0));
  }
  StoreSizes(found);
}

void RiffReader::StoreSizes(int64_t data_bytes) {
  StoreSize(kIdBytes, static_cast<int64_t>(data_start_) + data_bytes - kHeaderBytes);
  StoreSize(data_start_ - sizeof(uint32_t), data_bytes);
}

void RiffReader::StoreSize(size_t position, int64_t size) {
  auto stored = static_cast<uint32_t>(size);
  if (big_endian_) stored = __builtin_bswap32(stored);
  std::memcpy(file_.data() + position, &stored, sizeof stored);
}

void WriteRiff(Writer& writer, int sample_rate, int channels,
               std::span<const int16_t> interleaved) {
  constexpr uint32_t kFormatBytes = 16;
  constexpr uint16_t kPcm = 1;
  constexpr uint16_t kBitsPerSample = 16;
  const size_t data_bytes = interleaved.size_bytes();
  const size_t block_bytes = channels * sizeof(int16_t);
  Require(data_bytes <= kMaxDataBytes, "the samples pass WAV's limit of 4 GiB");

  writer.Bytes("RIFF");
  writer.Raw(static_cast<uint32_t>(kIdBytes + 2 * kHeaderBytes + kFormatBytes + data_bytes));
  writer.Bytes("WAVEfmt ");
  writer.Raw(kFormatBytes);
  writer.Raw(kPcm);
  writer.Raw(static_cast<uint16_t>(channels));
  writer.Raw(static_cast<uint32_t>(sample_rate));
  writer.Raw(static_cast<uint32_t>(sample_rate * block_bytes));
  writer.Raw(static_cast<uint16_t>(block_bytes));
  writer.Raw(kBitsPerSample);
  writer.Bytes("data");
  writer.Raw(static_cast<uint32_t>(data_bytes));
  writer.RawArray(interleaved);
}

}  // namespace jebena
