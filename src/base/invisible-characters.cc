#include "base/invisible-characters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cwchar>
#include <locale>
#include <utility>

namespace jebena {
namespace {

// Beyond ASCII: the controls, and Unicode's White_Space and Default_Ignorable_Code_Point. They are
// listed here so that a program need not load ICU to print a message.
constexpr std::pair<char32_t, char32_t> kInvisibleRanges[] = {
    {0x80, 0xa0},     {0xad, 0xad},     {0x34f, 0x34f},     {0x61c, 0x61c},     {0x115f, 0x1160},
    {0x1680, 0x1680}, {0x17b4, 0x17b5}, {0x180b, 0x180f},   {0x2000, 0x200f},   {0x2028, 0x202f},
    {0x205f, 0x206f}, {0x3000, 0x3000}, {0x3164, 0x3164},   {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},
    {0xffa0, 0xffa0}, {0xfff0, 0xfff8}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff}};

bool IsInvisible(char32_t c) {
  return std::ranges::any_of(kInvisibleRanges,
                             [&](auto range) { return c >= range.first && c <= range.second; });
}

std::string NameOf(char32_t c) {
  if (c == U'\u00a0') return "<no-break space>";
  if (c == U'\u200b') return "<zero-width space>";
  if (c == U'\ufeff') return "<byte order mark>";
  return fmt::format("<U+{:04X}>", static_cast<uint32_t>(c));
}

// The first code point of `text` and its length in bytes, which is 0 if it is not UTF-8.
std::pair<char32_t, size_t> FirstCodePoint(std::string_view text) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* next = begin;
  char32_t c = 0;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  utf8.in(state, begin, begin + text.size(), next, &c, &c + 1, written);
  return {c, next - begin};
}

}  // namespace

std::string ShowInvisibleCharacters(std::string_view text) {
  // Keys are quoted for every entry of a table, and nearly all are ASCII.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    return std::string(text);
  }
  std::string shown;
  while (!text.empty()) {
    const auto [c, length] = FirstCodePoint(text);
    if (length == 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (IsInvisible(c)) {
      shown += NameOf(c);
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

}  // namespace jebena
