// The named rules by which a recognizer's text is normalised; normalize-text's help has them.
#pragma once

#include <functional>

#include "text/normalizer.h"

namespace jebena {

using TextRule = std::function<NormalizedText(std::string_view text)>;

// The name in a model's text.conf. Unlike --config it can set nothing else, since a model may come
// from a stranger.
std::string ReadRuleName(std::string_view file);

// Only the rule "lexicon" uses the words.
TextRule MakeTextRule(std::string_view name, std::span<const std::string> words);

}  // namespace jebena
