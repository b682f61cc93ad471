#include "text/unicode.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

icu::UnicodeString ToIcu(std::u32string_view text) {
  icu::UnicodeString units;
  for (const char32_t c : text) units.append(static_cast<UChar32>(c));
  return units;
}

std::u32string FromIcu(const icu::UnicodeString& units) {
  std::u32string text;
  for (int i = 0; i < units.length(); i = units.moveIndex32(i, 1)) {
    text += static_cast<char32_t>(units.char32At(i));
  }
  return text;
}

std::u32string Normalize(std::u32string_view text, UNormalization2Mode mode) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = icu::Normalizer2::getInstance(nullptr, "nfc", mode, status);
  Require(U_SUCCESS(status) != 0, "ICU: {}", u_errorName(status));
  const icu::UnicodeString normal = form->normalize(ToIcu(text), status);
  Require(U_SUCCESS(status) != 0, "ICU: {}", u_errorName(status));
  return FromIcu(normal);
}

}  // namespace

bool IsUtf8(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 c = 0;
  for (int next = 0; next < Size(text) && c >= 0;) U8_NEXT(bytes, next, Size(text), c);
  return c >= 0;
}

void RequireUtf8(std::string_view text) {
  if (IsUtf8(text)) return;
  const std::vector<std::string_view> words = Words(text);
  throw Error("{} is not UTF-8; save the file as UTF-8",
              Quote(*std::ranges::find_if_not(words, IsUtf8)));
}

std::vector<std::string_view> SplitAtUnicodeSpaces(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  std::vector<std::string_view> runs;
  int start = 0;
  for (int next = 0; next < Size(text);) {
    const int end = next;
    UChar32 c = 0;
    U8_NEXT(bytes, next, Size(text), c);
    if (c < 0) return {text};
    if (u_isUWhiteSpace(c) == 0) continue;
    if (end > start) runs.push_back(text.substr(start, end - start));
    start = next;
  }
  if (start < Size(text)) runs.push_back(text.substr(start));
  return runs;
}

std::u32string FromUtf8(std::string_view text) {
  RequireUtf8(text);
  return FromIcu(icu::UnicodeString::fromUTF8({text.data(), Size(text)}));
}

std::string ToUtf8(std::u32string_view text) {
  std::string bytes;
  ToIcu(text).toUTF8String(bytes);
  return bytes;
}

std::u32string Nfc(std::u32string_view text) { return Normalize(text, UNORM2_COMPOSE); }

std::string Nfc(std::string_view text) {
  // Nothing below U+0300 combines or decomposes in NFC, and that begins with this byte.
  constexpr unsigned char kFirstThatMayChange = 0xcc;
  const bool may_change =
      std::ranges::any_of(text, [](unsigned char byte) { return byte >= kFirstThatMayChange; });
  return may_change && IsUtf8(text) ? ToUtf8(Nfc(FromUtf8(text))) : std::string(text);
}

std::u32string Nfd(std::u32string_view text) { return Normalize(text, UNORM2_DECOMPOSE); }

std::u32string LowerCase(std::u32string_view word) {
  std::u32string lower;
  for (const char32_t c : Nfd(FromIcu(ToIcu(word).toLower(icu::Locale::getRoot())))) {
    // Outside a Turkish locale, İ becomes an i with a second dot.
    if (c != U'\u0307' || !lower.ends_with(U'i')) lower += c;
  }
  return Nfc(lower);
}

bool IsAlphanumeric(char32_t character) { return u_isalnum(static_cast<UChar32>(character)) != 0; }

std::u32string UpperCase(std::u32string_view word) {
  return Nfc(FromIcu(ToIcu(word).toUpper(icu::Locale::getRoot())));
}

}  // namespace jebena
