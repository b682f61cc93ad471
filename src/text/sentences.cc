#include "text/sentences.h"

#include <unordered_set>

#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "io/specifier.h"
#include "io/tally.h"
#include "text/unicode.h"

namespace jebena {
namespace {

// The first fields of the first lines. Keys differ, and nearly always have a digit or underscore.
class FirstFields {
 public:
  void Add(const std::string& field) {
    constexpr size_t kEnoughLines = 10000;
    if (lines_ == kEnoughLines) return;
    if (++lines_ == 1) first_ = field;
    const bool is_like_key = field.find_first_of("0123456789_") != std::string::npos;
    if (is_like_key) ++like_keys_;
    if (!is_like_key && field.size() > 1) ++like_words_;  // A lone letter may be either.
    different_.insert(field);
  }

  [[nodiscard]] const std::string& first() const { return first_; }
  [[nodiscard]] bool repeat() const { return different_.size() < lines_; }
  [[nodiscard]] bool are_like_keys() const {
    return lines_ > 1 && like_keys_ == lines_ && !repeat();
  }
  [[nodiscard]] bool are_like_words() const { return lines_ > 1 && 2 * like_words_ > lines_; }

 private:
  size_t lines_ = 0;
  size_t like_keys_ = 0;
  size_t like_words_ = 0;
  std::string first_;
  std::unordered_set<std::string> different_;
};

void ForEachTranscript(std::string_view rspecifier, const Vocabulary& vocabulary,
                       const SentenceVisitor& visit) {
  TableReader<Sentence> table(rspecifier);
  FirstFields keys;
  ForEachEntry(table, [&](const std::string& key, const Sentence& fields) {
    const Transcript transcript = SplitTranscript(key, fields, vocabulary);
    keys.Add(transcript.key);
    visit(transcript.words);
  });
  if (!keys.are_like_words()) return;
  const std::string doubt = fmt::format(
      "{}: the first word of each line, such as {}, is taken for a key; give plain text without "
      "ark:",
      table.name(), Quote(keys.first()));
  Require(!keys.repeat(), "{}", doubt);
  Warn("{}", doubt);
}

}  // namespace

Transcript SplitTranscript(std::string_view key, const Sentence& fields,
                           const Vocabulary& vocabulary) {
  const std::vector<std::string_view> parts = SplitAtUnicodeSpaces(key);
  const std::string_view own = parts.empty() ? key : parts.front();
  const std::string rest(key.substr(key.find(own) + own.size()));
  return {std::string(own), vocabulary.Split(rest + ' ' + Join(fields, " "))};
}

void ForEachPlainSentence(std::string_view name, const Vocabulary& vocabulary,
                          const SentenceVisitor& visit) {
  ForEachLine(name, [&](std::string_view line) {
    const Sentence words = vocabulary.Split(line);
    for (const std::string& word : words) vocabulary.CheckEncoding(word);
    if (!words.empty()) visit(words);
  });
}

void ForEachSentence(std::string_view name, const Vocabulary& vocabulary,
                     const SentenceVisitor& visit) {
  if (IsTableSpecifier(name)) return ForEachTranscript(name, vocabulary, visit);
  FirstFields first_words;
  ForEachPlainSentence(name, vocabulary, [&](const Sentence& words) {
    first_words.Add(words.front());
    visit(words);
  });
  if (!first_words.are_like_keys()) return;
  Warn("{}: {} and the like are taken for words; if they are keys, write ark: before the name",
       name, Quote(first_words.first()));
}

}  // namespace jebena
