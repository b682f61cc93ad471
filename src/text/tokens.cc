#include "text/tokens.h"

#include "base/error.h"
#include "base/text.h"
#include "io/lines.h"
#include "text/spelling.h"
#include "text/unicode.h"

namespace jebena {

Tokens::Tokens(std::string_view name) {
  ForEachLine(name, [&](std::string_view line) {
    RequireUtf8(line);
    Require(Words(line).size() == 1, "expected one token, found {}", Quote(line));
    const std::string token = Nfc(line);
    Require(outputs_.emplace(token, size()).second || token == kUnused, "{} is there twice",
            Quote(token));
    names_.push_back(token);
  });
  Require(outputs_.contains(kBlank), "{}: it has no {}", name, kBlank);
}

std::optional<int> Tokens::Find(std::string_view name) const {
  const auto found = outputs_.find(name);
  return found == outputs_.end() ? std::nullopt : std::optional(found->second);
}

bool Tokens::IsWritten(int output) const {
  const std::string& name = names_[output];
  return name != kBlank && name != kSpace && name != kUnused;
}

std::vector<std::string> Tokens::Letters() const {
  std::vector<std::string> letters;
  for (const std::string& name : names_) {
    // Letters become phones, and there # marks a disambiguation symbol.
    if (FromUtf8(name).size() == 1 && name != "#") letters.push_back(name);
  }
  return letters;
}

std::vector<std::string> Tokens::Spell(std::string_view word) const {
  std::vector<std::string> letters;
  for (const std::string& character : CodePoints(word)) {
    for (const std::string& letter :
         Find(character) ? std::vector{character} : SoundingLetters(character)) {
      if (!Find(letter)) return {};
      letters.push_back(letter);
    }
  }
  return letters;
}

}  // namespace jebena
