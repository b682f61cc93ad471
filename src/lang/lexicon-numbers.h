// Numbers in a lexicon: probabilities, but also phones, as in X-SAMPA.
#pragma once

#include <optional>
#include <string_view>

namespace jebena {

// Only digits.
bool IsNumeral(std::string_view field);

// As 1.0, 0,5 or 1e-05, which no phone is.
bool IsDecimal(std::string_view field);

// The value of either.
std::optional<float> NumberIn(std::string_view field);

}  // namespace jebena
