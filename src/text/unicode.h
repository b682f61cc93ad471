// Code points, and Unicode's normal forms and case mapping, through ICU.
#pragma once

#include <string>
#include <string_view>

namespace jebena {

bool IsUtf8(std::string_view text);

// Throws unless `text` is UTF-8.
std::u32string FromUtf8(std::string_view text);
std::string ToUtf8(std::u32string_view text);

std::u32string Nfc(std::u32string_view text);
std::u32string Nfd(std::u32string_view text);

// In NFC. It is for reading, so unlike case folding it keeps ß and writes a final sigma.
std::u32string LowerCase(std::u32string_view word);

}  // namespace jebena
