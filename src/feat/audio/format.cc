#include "feat/audio/format.h"

#include <array>

#include "feat/audio/fields.h"

namespace jebena {
namespace {

using namespace std::string_view_literals;
using enum Container;

struct Signature {
  std::string_view start;  // A question mark stands for any byte.
  AudioFormat format;
};

constexpr AudioFormat kMp4Format = {kMp4, "MP4 (M4A, MOV, 3GP)", "mov"};

constexpr auto kSignatures = std::to_array<Signature>({
    {"RIFF????WAVE", {kWav, "WAV", "wav"}},
    {"RIFX????WAVE", {kWav, "WAV", "wav"}},
    {"RF64", {kRf64, "RF64", "wav"}},
    {"BW64", {kRf64, "BW64", "wav"}},
    {"riff\x2e\x91\xcf\x11", {kWave64, "Wave64", "w64"}},
    {"FORM????AIF", {kAiff, "AIFF", "aiff"}},
    {".snd", {kAu, "AU", "au"}},
    {"caff", {kCaf, "CAF", "caf"}},
    {"NIST_1A", {kSphere, "SPHERE", "nistsphere"}},
    {"fLaC", {kFlac, "FLAC"}},
    {"OggS", {kOgg, "Ogg", "ogg"}},
    {"????ftyp", kMp4Format},
    {"????moov", kMp4Format},
    {"????mdat", kMp4Format},
    {"????wide", kMp4Format},
    {"\x1a\x45\xdf\xa3", {kMatroska, "WebM (Matroska)", "matroska"}},
    {"#!AMR", {kAmr, "AMR", "amr"}},
    {"\x30\x26\xb2\x75\x8e\x66\xcf\x11", {kAsf, "WMA (ASF)", "asf"}},

    {"RIFF????AVI ", {kUnsupported, "AVI"}},
    {"FLV\1", {kUnsupported, "Flash video"}},
    {"\0\0\1\xba"sv, {kUnsupported, "an MPEG program stream"}},
    {"G@", {kUnsupported, "an MPEG transport stream"}},
    {".RMF", {kUnsupported, "RealMedia"}},
    {"\x0b\x77", {kUnsupported, "AC-3"}},
    {"\x7f\xfe\x80\1", {kUnsupported, "DTS"}},
    {"wvpk", {kUnsupported, "WavPack"}},
    {"MAC ", {kUnsupported, "Monkey's Audio"}},
    {"TTA1", {kUnsupported, "True Audio"}},
    {"MPCK", {kUnsupported, "Musepack"}},
    {"ajkg", {kUnsupported, "shorten"}},
    {"DSD ", {kUnsupported, "DSF"}},
    {"?dss", {kUnsupported, "DSS dictation"}},
    {"?ds2", {kUnsupported, "DSS Pro dictation"}},
    {"#!SILK", {kUnsupported, "SILK"}},
    {"\2#!SILK", {kUnsupported, "SILK"}},
    {"MThd", {kUnsupported, "MIDI"}},
    {"\x1f\x43\xb6\x75", {kUnsupported, "a piece of WebM without its header"}},
    {"????moof", {kUnsupported, "a piece of MP4 without its header"}},
    {"????styp", {kUnsupported, "a piece of MP4 without its header"}},
    {"#EXTM3U", {kUnsupported, "a playlist"}},
    {"ffconcat", {kUnsupported, "a playlist"}},
    {"\x1f\x8b", {kUnsupported, "compressed with gzip"}},
    {"PK\3\4", {kUnsupported, "a ZIP archive"}},
    {"\0\5\x16\7"sv, {kUnsupported, "macOS's metadata of another file"}},
    {"version https://git-lfs", {kUnsupported, "a Git LFS pointer"}},
    {"<!DOCTYPE", {kUnsupported, "a web page"}},
    {"<!doctype", {kUnsupported, "a web page"}},
    {"<html", {kUnsupported, "a web page"}},
    {"\xff\xfe", {kUnsupported, "UTF-16 text"}},
});

bool Matches(std::string_view file, std::string_view start) {
  return std::ranges::equal(start, file.substr(0, start.size()), [](char wanted, char found) {
    return wanted == '?' || wanted == found;
  });
}

// 0 if `bytes` start with none.
uint64_t TagSize(std::string_view bytes) {
  if (bytes.starts_with("ID3")) {
    constexpr uint64_t kHeaderBytes = 10;
    uint64_t size = 0;
    for (const char digit : Field(bytes, 6, 4)) size = size << 7 | (digit & 0x7f);
    const bool has_footer = (BigEndian(bytes, 5, 1) & 0x10) != 0;
    return size + kHeaderBytes * (has_footer ? 2 : 1);
  }
  if (bytes.starts_with("APETAGEX")) return 32 + LittleEndian(bytes, 12, 4);
  if (bytes.starts_with("LYRICSBEGIN")) return std::min(bytes.find("LYRICS200"), bytes.size()) + 9;
  if (bytes.starts_with("TAG")) return 128;
  return 0;
}

}  // namespace

AudioFormat IdentifyAudio(std::string_view file) {
  if (IsShortened(file)) return {kSphere, "SPHERE (compressed with shorten)", "nistsphere"};
  for (const auto& [start, format] : kSignatures) {
    if (Matches(file, start)) return format;
  }
  // Both begin with a frame's run of ones. AAC has 0 where MPEG audio names its layer.
  const uint64_t header = BigEndian(file, 0, 2);
  if ((header & 0xfff6) == 0xfff0) return {kAdts, "AAC", "aac"};
  if ((header & 0xffe0) == 0xffe0) return kMpegFormat;
  return {};
}

bool IsShortened(std::string_view file) {
  return file.starts_with("NIST_1A") &&
         file.substr(0, 1024).find("embedded-shorten") != std::string_view::npos;
}

bool StartsWithTag(std::string_view bytes) { return TagSize(bytes) > 0; }

std::string_view SkipTags(std::string_view bytes) {
  while (StartsWithTag(bytes)) bytes = Field(bytes, TagSize(bytes));
  if (IdentifyAudio(bytes).container != kUnknown) return bytes;
  const std::string_view rest = Field(bytes, bytes.find_first_not_of('\0'));
  const bool is_padding = rest.empty() || IdentifyAudio(rest).container == kMpeg;
  return is_padding ? rest : bytes;
}

}  // namespace jebena
