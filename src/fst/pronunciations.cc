#include "fst/pronunciations.h"

#include "base/text.h"
#include "fst/fst-format.h"
#include "io/lines.h"

namespace jebena {

std::vector<Pronunciation> ReadPronunciations(std::string_view name) {
  std::vector<Pronunciation> lexicon;
  ForEachLine(name, [&](std::string_view line) {
    std::vector<int> numbers;
    for (const std::string_view field : Words(line)) {
      numbers.push_back(CheckedLabel(Parse<int>(field)));
    }
    Require(numbers.size() >= 2, "expected `word word phone...`, found {}", Quote(line));
    lexicon.push_back({numbers[0], numbers[1], {numbers.begin() + 2, numbers.end()}});
  });
  Require(!lexicon.empty(), "{}: expected pronunciations, but the file is empty", name);
  return lexicon;
}

std::string PronunciationsToText(const std::vector<Pronunciation>& lexicon) {
  std::string text;
  for (const Pronunciation& entry : lexicon) {
    text += fmt::format("{} {}", entry.word, entry.written_word);
    for (const int phone : entry.phones) text += fmt::format(" {}", phone);
    text += '\n';
  }
  return text;
}

}  // namespace jebena
