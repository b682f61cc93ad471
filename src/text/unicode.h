// Code points, and Unicode's normal forms and case mapping, through ICU.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena {

bool IsUtf8(std::string_view text);

// Throws unless it is, and names the word.
void RequireUtf8(std::string_view text);

// The runs of characters without the property White_Space. Text that is not UTF-8 stays whole.
std::vector<std::string_view> SplitAtUnicodeSpaces(std::string_view text);

// A letter or a digit, of any script.
bool IsAlphanumeric(char32_t character);

// Throws unless `text` is UTF-8.
std::u32string FromUtf8(std::string_view text);
std::string ToUtf8(std::u32string_view text);

std::u32string Nfc(std::u32string_view text);
// Text that is not UTF-8 stays as it is.
std::string Nfc(std::string_view text);
std::u32string Nfd(std::u32string_view text);

// In NFC. It is for reading, so unlike case folding it keeps ß and writes a final sigma.
std::u32string LowerCase(std::u32string_view word);
std::u32string UpperCase(std::u32string_view word);

}  // namespace jebena
