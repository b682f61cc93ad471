// What is made of one line of a text file, wherever its bytes come from.
#pragma once

#include <string_view>

namespace jebena {

// Windows editors put it at the start of a file, and so of a line in files that were joined.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// `line` without that mark, and trimmed. Throws if it is not one line of text.
std::string_view TidyLine(std::string_view line);

}  // namespace jebena
