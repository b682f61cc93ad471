#include "lang/lexicon-numbers.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace jebena {

bool IsNumeral(std::string_view field) {
  return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
}

bool IsDecimal(std::string_view field) { return !IsNumeral(field) && NumberIn(field); }

std::optional<float> NumberIn(std::string_view field) {
  // Phones such as "nan" and "1e2" would parse too.
  if (!IsNumeral(field) && field.find_first_of(".,-") == std::string_view::npos) return {};
  if (field.find_first_not_of("0123456789.,eE+-") != std::string_view::npos) return {};
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  return TryParse<float>(text);
}

}  // namespace jebena
