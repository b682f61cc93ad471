#include "feat/riff.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "feat/append-bytes.h"

namespace jebena {
namespace {

constexpr int kIdBytes = 4;
constexpr int kHeadingBytes = 8;
constexpr int kFileHeadingBytes = 12;
constexpr int64_t kMaxDataBytes = UINT32_MAX - (1 << 16);  // Leaves room for the header.

bool MeansUnknown(uint32_t size) { return size == 0 || size == UINT32_MAX; }

// sox and arecord claim just about 2 GiB; the exact figure depends on the size of a sample.
bool IsPlaceholder(uint32_t data_size) {
  return data_size >= 0x7FFF0000 && data_size <= 0x80000000;
}

}  // namespace

bool StartsWithRiff(Reader& reader) {
  const std::string_view id = reader.input().Peek(kIdBytes);
  return id == "RIFF" || id == "RIFX";
}

RiffReader::RiffReader(Reader& reader)
    : reader_(reader), input_(reader.input()), big_endian_(input_.Peek(kIdBytes) == "RIFX") {
  const auto expect_chunk = [&] {
    std::optional<Chunk> chunk = PeekChunk();
    if (!chunk) throw Error("the WAV file ends inside its header");
    return std::move(*chunk);
  };
  const uint32_t riff_size = expect_chunk().size;
  claimed_end_ = input_.offset() + kHeadingBytes + riff_size;
  AppendBytes(input_, kFileHeadingBytes, file_);
  Require(file_.ends_with("WAVE"), "expected WAV audio, found a RIFF file of type {}",
          Quote(file_.substr(kHeadingBytes)));

  Chunk chunk = expect_chunk();
  for (; chunk.id != "data"; chunk = expect_chunk()) {
    const std::string bytes = ReadChunk(chunk);
    if (chunk.id == "fmt ") file_ += bytes;
  }
  Require(file_.size() > kFileHeadingBytes, "the WAV file has no format chunk before its data");
  AppendBytes(input_, kHeadingBytes, file_);
  data_start_ = file_.size();
  if (!MeansUnknown(riff_size) && !MeansUnknown(chunk.size) && !IsPlaceholder(chunk.size)) {
    claimed_data_bytes_ = chunk.size;
  }
}

std::string RiffReader::ReadFile() && {
  const int64_t found = AppendBytes(input_, claimed_data_bytes_.value_or(kMaxDataBytes + 1), file_);
  SetDataSize(found);
  if (input_.offset() < claimed_end_) SkipPadding(found);
  SkipTrailingChunks();
  return std::move(file_);
}

RiffReader::Outline RiffReader::ReadOutline() && {
  const int64_t left = input_.BytesLeft().value_or(0);
  const int64_t found = std::min(left, claimed_data_bytes_.value_or(left));
  SetDataSize(found);
  return {.header = std::move(file_), .file_bytes = static_cast<int64_t>(data_start_) + found};
}

std::optional<RiffReader::Chunk> RiffReader::PeekChunk() {
  const std::string_view heading = input_.Peek(kHeadingBytes);
  if (heading.size() < kHeadingBytes) return std::nullopt;
  uint32_t size = 0;
  std::memcpy(&size, heading.data() + kIdBytes, sizeof size);
  return Chunk{.id = std::string(heading.substr(0, kIdBytes)),
               .size = big_endian_ ? __builtin_bswap32(size) : size};
}

std::string RiffReader::ReadChunk(const Chunk& chunk) {
  std::string bytes;
  AppendBytes(input_, int64_t{kHeadingBytes} + chunk.size, bytes);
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

// The RIFF size is often a little wrong, so only whole chunks that it covers are passed over: what
// follows may be the next key of an archive.
void RiffReader::SkipTrailingChunks() {
  while (input_.offset() + kHeadingBytes <= claimed_end_) {
    const std::optional<Chunk> chunk = PeekChunk();
    if (!chunk || input_.offset() + kHeadingBytes + chunk->size > claimed_end_) return;
    ReadChunk(*chunk);
  }
}

void RiffReader::SetDataSize(int64_t found) {
  Require(found > 0, "the audio has no samples");
  Require(found <= kMaxDataBytes, "the samples pass WAV's limit of 4 GiB");
  if (found < claimed_data_bytes_.value_or(0)) {
    Warn("{}: the audio is cut short: {} of {} bytes of samples are there", reader_.Place(), found,
         claimed_data_bytes_.value_or(0));
  }
  StoreSize(kIdBytes, static_cast<int64_t>(data_start_) + found - kHeadingBytes);
  StoreSize(data_start_ - sizeof(uint32_t), found);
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
  writer.Raw(static_cast<uint32_t>(kIdBytes + 2 * kHeadingBytes + kFormatBytes + data_bytes));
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
