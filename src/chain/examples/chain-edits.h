// The changes that copying and merging can make to a chain example.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "chain/examples/chain-example.h"

namespace jebena {

// These throw if there is no output named `output`, if the weight would not be positive, or if the
// new name is taken.
void ScaleOutput(ChainExample& example, float factor);
void RenameOutput(ChainExample& example, const std::string& name);

// The language L stands in a key as `?lang=L`, perhaps among other settings joined by `&`, and in
// an example as the output `output-L`. These turn one form into the other, if it is there.
std::optional<std::string_view> LanguageOf(std::string_view key);
void NameOutputByLanguage(std::string_view key, ChainExample& example);
void NameOutputFor(std::string_view language, ChainExample& example);
std::string LanguageQuery(const ChainExample& example);

// Adds `shift` to t in all inputs but `ivector`, and the nearest multiple of their step to outputs.
void ShiftTimes(ChainExample& example, int shift);

}  // namespace jebena
