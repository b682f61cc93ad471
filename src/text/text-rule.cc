#include "text/text-rule.h"

#include <algorithm>

#include "base/text.h"
#include "io/lines.h"
#include "text/unicode.h"

namespace jebena {
namespace {

void CheckRule(std::string_view rule) {
  Require(rule == "letters" || rule == "letters-turkic" || rule == "lexicon" || rule == "none",
          "expected the rule letters, letters-turkic, lexicon or none, found {}", Quote(rule));
}

NormalizedText KeepWords(std::string_view text) {
  RequireUtf8(text);
  return {.words = SplitWords(text)};
}

// In Turkish and its kin, I is the capital of ı, and İ that of i.
NormalizedText NormalizeTurkic(std::string_view text) {
  std::u32string letters = Nfc(FromUtf8(text));
  std::ranges::replace(letters, U'I', U'ı');
  return Normalizer().Normalize(ToUtf8(letters));
}

}  // namespace

std::string ReadRuleName(std::string_view file) {
  constexpr std::string_view kPrefix = "--rule=";
  std::string rule;
  ForEachLine(file, [&](std::string_view line) {
    Require(rule.empty() && line.starts_with(kPrefix), "expected only --rule=NAME, found {}",
            Quote(line));
    rule = line.substr(kPrefix.size());
    CheckRule(rule);
  });
  Require(!rule.empty(), "{}: expected --rule=NAME, found nothing", file);
  return rule;
}

TextRule MakeTextRule(std::string_view name, std::span<const std::string> words) {
  CheckRule(name);
  if (name == "none") return KeepWords;
  if (name == "letters-turkic") return NormalizeTurkic;
  return std::bind_front(&Normalizer::Normalize,
                         name == "lexicon" ? Normalizer(words) : Normalizer());
}

}  // namespace jebena
