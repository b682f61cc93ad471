#include "fst/spelled-words.h"

#include <fmt/core.h>

namespace jebena {

WordPiece WordPiece::Parse(std::string_view symbol) {
  const bool continues = symbol.size() > 1 && symbol.starts_with('+');
  if (continues) symbol.remove_prefix(1);
  const bool goes_on = symbol.size() > 1 && symbol.ends_with('+');
  if (goes_on) symbol.remove_suffix(1);
  if (continues) return {symbol, goes_on ? WordPosition::kInternal : WordPosition::kEnd};
  return {symbol, goes_on ? WordPosition::kBegin : WordPosition::kSingleton};
}

WordPiece WordPiece::Of(const SymbolTable& words, int id) {
  const std::string& symbol = words.SymbolOf(id);
  return words.Find(kSpellingSymbol) ? Parse(symbol) : WordPiece{symbol};
}

std::string WordPiece::Symbol() const {
  return fmt::format("{}{}{}", begins_word() ? "" : "+", text, ends_word() ? "" : "+");
}

}  // namespace jebena
