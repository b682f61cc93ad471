// Word processors and web pages leave characters in text that a terminal does not show. A message
// about such text must, or it seems to be wrong.
#pragma once

#include <string>
#include <string_view>

namespace jebena {

// `text` with each invisible character, and each space that is not ASCII, as its name or as
// <U+XXXX>. A byte that is not UTF-8 becomes \xNN.
std::string ShowInvisibleCharacters(std::string_view text);

}  // namespace jebena
