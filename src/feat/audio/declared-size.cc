#include "feat/audio/declared-size.h"

#include <bit>
#include <cstdlib>
#include <vector>

#include "base/text.h"
#include "feat/audio/fields.h"

namespace jebena {
namespace {

using namespace std::string_view_literals;
using Size = std::optional<uint64_t>;

// Larger sizes are placeholders, and smaller ones can be added without overflow.
constexpr uint64_t kMaxSize = uint64_t{1} << 48;

Size After(uint64_t header, uint64_t size) {
  return size > 0 && size < kMaxSize ? Size(header + size) : std::nullopt;
}

Size After32(uint64_t header, uint64_t size) {
  return IsPlaceholderSize(size) ? std::nullopt : Size(header + size);
}

Size SphereSize(std::string_view file) {
  const std::vector<std::string_view> words =
      Words(file.substr(0, file.find("end_head")).substr(0, 1 << 16));
  const auto number = [&](size_t index) {
    return index < words.size() ? TryParse<int64_t>(words[index]).value_or(0) : 0;
  };
  const auto field = [&](std::string_view name) {  // As in: sample_count -i 8000
    return static_cast<double>(number(std::ranges::find(words, name) - words.begin() + 2));
  };
  if (IsShortened(file)) return std::nullopt;
  const double bytes = field("sample_count") * field("channel_count") * field("sample_n_bytes");
  if (bytes <= 0 || bytes >= kMaxSize || number(1) <= 0) return std::nullopt;
  return After(number(1), static_cast<uint64_t>(bytes));
}

// Chunks of a 4-byte id and an 8-byte size.
Size CafSize(std::string_view file) {
  uint64_t end = 8;
  for (bool has_data = false; end < file.size();) {
    const std::string_view id = Field(file, end, 4);
    const uint64_t size = BigEndian(file, end + 4, 8);
    if (has_data && (size == 0 || size >= kMaxSize)) break;  // That is no chunk.
    if (size >= kMaxSize) return std::nullopt;
    has_data = has_data || id == "data";
    end += 12 + size;
  }
  return end;
}

// Boxes of a 4-byte size and a 4-byte type. Size 1 means that 8 bytes follow, and 0 "all the rest".
// Cameras append data of their own, so only the boxes that matter can be cut.
Size Mp4Size(std::string_view file) {
  uint64_t end = 0;
  std::string_view type;
  while (end + 8 <= file.size()) {
    type = Field(file, end + 4, 4);
    if (end > 0 && type == "ftyp") return end;
    uint64_t size = BigEndian(file, end, 4);
    if (size == 1) size = BigEndian(file, end + 8, 8);
    if (size < 8 || size >= kMaxSize) return std::nullopt;
    end += size;
  }
  if (type == "moof") return end + BigEndian(file, end, 4) + 16;  // Its samples must follow.
  return end > file.size() && (type == "mdat" || type == "moov") ? Size(end) : std::nullopt;
}

// Elements of an id and a size, each as long as its leading zeros say. A browser gives the segment
// and the clusters a size of all ones, which means unknown; their children then show a cut.
Size MatroskaSize(std::string_view file) {
  const auto length_at = [&](uint64_t offset) {
    return offset < file.size() ? std::countl_zero(static_cast<uint8_t>(file[offset])) + 1 : 8;
  };
  constexpr uint64_t kHeaderId = 0x1a45dfa3;
  constexpr uint64_t kSegmentId = 0x18538067;
  uint64_t end = 0;
  while (end < file.size()) {
    const int id_length = length_at(end);
    const int size_length = length_at(end + id_length);
    if (id_length > 4 || size_length > 8) return std::nullopt;
    const uint64_t id = BigEndian(file, end, id_length);
    if (end > 0 && id == kHeaderId) break;
    const uint64_t unknown = (uint64_t{1} << 7 * size_length) - 1;
    const uint64_t size = BigEndian(file, end + id_length, size_length) & unknown;
    end += id_length + size_length + (size == unknown ? 0 : size);
    if (id == kSegmentId && size != unknown && size > 0) break;
  }
  return end;
}

// The header is followed by the data. Each has a 16-byte id and an 8-byte size that includes both.
Size AsfSize(std::string_view file) {
  const uint64_t header = LittleEndian(file, 16, 8);
  if (header >= kMaxSize) return std::nullopt;
  const Size end = After(header, LittleEndian(file, header + 16, 8));
  if (end > file.size()) return end;
  // Indexes may follow.
  const size_t next = file.find(file.substr(0, 16), end.value_or(file.size()));
  return std::min(next, file.size());
}

// It has no size, but the start of a second file is unmistakable.
Size FlacSize(std::string_view file) {
  return std::min(
      {file.find("fLaC\0\0\0\x22"sv, 1), file.find("fLaC\x80\0\0\x22"sv, 1), file.size()});
}

// Each frame gives its length, in 13 bits.
Size AdtsSize(std::string_view file) {
  uint64_t end = 0;
  while ((BigEndian(file, end, 2) & 0xfff6) == 0xfff0) {
    constexpr uint64_t kHeaderBytes = 7;
    end += std::max(BigEndian(file, end + 3, 3) >> 5 & 0x1fff, kHeaderBytes);
  }
  return end;
}

}  // namespace

std::optional<uint64_t> DeclaredSize(Container container, std::string_view file) {
  using enum Container;
  switch (container) {
    case kAdts:
      return AdtsSize(file);
    case kAiff:
      return After32(8, BigEndian(file, 4, 4));
    case kAsf:
      return AsfSize(file);
    case kAu:
      return After32(BigEndian(file, 4, 4), BigEndian(file, 8, 4));
    case kCaf:
      return CafSize(file);
    case kFlac:
      return FlacSize(file);
    case kMatroska:
      return MatroskaSize(file);
    case kMp4:
      return Mp4Size(file);
    case kRf64:
      return After(8, LittleEndian(file, 20, 8));
    case kSphere:
      return SphereSize(file);
    case kWav:
      return After32(8, file[3] == 'X' ? BigEndian(file, 4, 4) : LittleEndian(file, 4, 4));
    case kWave64:
      return After(0, LittleEndian(file, 16, 8));
    default:
      return std::nullopt;
  }
}

bool IsPlaceholderSize(uint32_t size) {
  // The exact figure depends on the header and on the size of a sample.
  const auto is_near = [&](int64_t claim) { return std::abs(size - claim) <= 1 << 16; };
  return size == 0 || size == UINT32_MAX || is_near(0x80000000) || is_near(0x7f000000);
}

void NoteZerosAtEnd(std::string_view file, AudioFlaws& flaws) {
  constexpr size_t kMaxPadding = 2048;  // More than the longest frame.
  const size_t zeros = file.size() - (file.find_last_not_of('\0') + 1);
  if (zeros <= kMaxPadding) return;
  flaws.ReportWarning("it ends in {} bytes of zeros, as an unfinished download does", zeros);
}

}  // namespace jebena
