// A row as a spreadsheet saves it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena {

// A cell in double quotes may hold the separator, and "" for a quote. Any other quote is a
// character like the rest: words and phones begin with one.
std::vector<std::string> SplitCells(std::string_view row, char separator);

}  // namespace jebena
