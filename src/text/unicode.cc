#include "text/unicode.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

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

// The start of `text`, up to its first byte that is not UTF-8.
std::string_view ValidPrefix(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (int next = 0; next < Size(text);) {
    const int start = next;
    UChar32 c = 0;
    U8_NEXT(bytes, next, Size(text), c);
    if (c < 0) return text.substr(0, start);
  }
  return text;
}

}  // namespace

bool IsUtf8(std::string_view text) { return ValidPrefix(text).size() == text.size(); }

std::u32string FromUtf8(std::string_view text) {
  if (const std::string_view valid = ValidPrefix(text); valid.size() < text.size()) {
    throw Error("the word that begins with {} is not UTF-8",
                Quote(valid.substr(valid.rfind(' ') + 1)));
  }
  return FromIcu(icu::UnicodeString::fromUTF8({text.data(), Size(text)}));
}

std::string ToUtf8(std::u32string_view text) {
  std::string bytes;
  ToIcu(text).toUTF8String(bytes);
  return bytes;
}

std::u32string Nfc(std::u32string_view text) { return Normalize(text, UNORM2_COMPOSE); }

std::u32string Nfd(std::u32string_view text) { return Normalize(text, UNORM2_DECOMPOSE); }

std::u32string LowerCase(std::u32string_view word) {
  std::u32string lower;
  for (const char32_t c : Nfd(FromIcu(ToIcu(word).toLower(icu::Locale::getRoot())))) {
    // Outside a Turkish locale, İ becomes an i with a second dot.
    if (c != U'\u0307' || !lower.ends_with(U'i')) lower += c;
  }
  return Nfc(lower);
}

}  // namespace jebena
