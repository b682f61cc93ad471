#include "lang/lexicon-lines.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/error.h"
#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "lang/lexicon-rows.h"
#include "text/tokenizer.h"
#include "text/unicode.h"

namespace jebena {
namespace {

using Row = LexiconRow;

size_t Length(std::string_view word) { return FromUtf8(word).size(); }

Sentence FieldsAfterFirst(const Row& row) {
  Sentence fields;
  for (const Sentence& cell : row.cells) fields.insert(fields.end(), cell.begin(), cell.end());
  fields.erase(fields.begin());
  return fields;
}

// Whether the first space of the line is one such as the no-break space, and an ASCII one follows.
bool BeginsWithOtherSpace(const Row& row) {
  const auto [first, rest] = SplitFirstWord(row.text);
  return row.cells.size() == 1 && !rest.empty() && SplitAtUnicodeSpaces(first).size() > 1;
}

// What is usual in this lexicon.
class LexiconStats {
 public:
  explicit LexiconStats(std::span<const Row> rows) {
    for (const Row& row : rows) {
      if (row.is_marked) continue;
      ++rows_;
      if (row.cells.size() > 1 || row.text.find('\t') != std::string::npos) ++rows_in_columns_;
      const bool has_other_space = BeginsWithOtherSpace(row);
      if (has_other_space) ++rows_with_other_space_;
      const Sentence fields = FieldsAfterFirst(row);
      for (size_t i = has_other_space || (row.cells.size() > 1 && row.cells[0].size() > 1) ? 1 : 0;
           i < fields.size(); ++i) {
        if (NumberIn(fields[i]) || !phones_.insert(fields[i]).second) continue;
        longest_phone_ = std::max(longest_phone_, Length(fields[i]));
      }
    }
  }

  [[nodiscard]] bool has_columns() const { return 2 * rows_in_columns_ >= rows_; }
  [[nodiscard]] bool has_other_spaces() const {
    return rows_with_other_space_ > 1 && 2 * rows_with_other_space_ > rows_;
  }
  [[nodiscard]] size_t longest_phone() const { return longest_phone_; }
  [[nodiscard]] bool Knows(const std::string& field) const {
    return phones_.contains(field) || NumberIn(field);
  }

 private:
  int rows_ = 0;
  int rows_in_columns_ = 0;
  int rows_with_other_space_ = 0;
  std::set<std::string> phones_;
  size_t longest_phone_ = 0;
};

// `#SHARP-SIGN SH AA1 R P` is an entry, and `#my own words` is not. Notes an ambiguous comment.
bool IsComment(const Row& row, const LexiconStats& stats, std::vector<Row>& ambiguous) {
  constexpr size_t kUsualPhoneLength = 3;
  if (!row.is_marked) return false;
  const std::string& first = row.cells[0][0];
  const Sentence fields = FieldsAfterFirst(row);
  if (fields.empty()) return true;
  if (WithoutVariantNumber(first) != first) return false;
  if (IsBareCommentMark(first) && row.cells[0].size() > 1) {
    if (std::ranges::all_of(fields, [&](const auto& field) { return stats.Knows(field); })) {
      ambiguous.push_back(row);
    }
    return true;
  }
  if (first == ";" || first == ";;" || first == "//") {
    return !std::ranges::all_of(fields, [&](const auto& field) { return stats.Knows(field); });
  }
  const auto may_be_phone = [&](const std::string& field) {
    return stats.Knows(field) ||
           Length(field) <= std::max(kUsualPhoneLength, stats.longest_phone());
  };
  if (std::ranges::all_of(fields, may_be_phone)) return false;
  ambiguous.push_back(row);
  return true;
}

void RemoveComments(std::vector<Row>& rows) {
  const LexiconStats stats(rows);
  std::vector<Row> ambiguous;
  std::erase_if(rows, [&](const Row& row) { return IsComment(row, stats, ambiguous); });
  for (Row& row : rows) row.is_marked = false;
  if (ambiguous.empty()) return;
  Warn("{}: took {} for a comment, {} such in all; for a word, write {}", ambiguous[0].place,
       Quote(ambiguous[0].text), ambiguous.size(), Quote(ambiguous[0].cells[0][0] + "(1)"));
}

bool NamesColumns(const Row& row) {
  constexpr std::array<std::string_view, 5> kNames = {"phone", "pron", "transcription", "prob",
                                                      "ipa"};
  const std::string first = Fold(row.cells[0][0]);
  const Sentence fields = FieldsAfterFirst(row);
  return (first == "word" || first == "words") && !fields.empty() &&
         std::ranges::any_of(kNames, [&](auto name) { return Fold(fields[0]).starts_with(name); });
}

// Any other heading would give words of prose as phones. `<noise> NOISE` is none, nor `yes YES`.
void RemoveHeading(std::vector<Row>& rows) {
  constexpr size_t kShortestProse = 5;
  if (!rows.empty() && NamesColumns(rows[0])) rows.erase(rows.begin());
  if (rows.size() < 2) return;
  const std::string word = Fold(rows[0].cells[0][0]);
  if (TrimPunctuation(word) != word || word.starts_with('<')) return;
  const LexiconStats stats(std::span<const Row>(rows).subspan(1));
  const bool more_headings = NamesColumns(rows[1]);
  const auto is_prose = [&](const std::string& field) {
    return !NumberIn(field) && Fold(field) != word &&
           Length(field) >= std::max(kShortestProse, 2 * stats.longest_phone() + 1);
  };
  const Sentence fields = FieldsAfterFirst(rows[0]);
  const bool is_phrase = rows[0].cells.size() > 1 && rows[0].cells[0].size() > 1;
  Require(!more_headings && (is_phrase || std::ranges::none_of(fields, is_prose)),
          "{}: {} looks like a heading; remove it, or if it is an entry, move it down",
          rows[0].place, Quote(rows[0].text));
}

// How many fields of the first cell are the word.
size_t FieldsOfWord(const Row& row, const LexiconStats& stats) {
  const Sentence& first = row.cells[0];
  if (BeginsWithOtherSpace(row) && !stats.has_other_spaces() && first.size() > 1 &&
      !stats.Knows(first[1]) && Length(first[1]) > 1) {
    return std::min(first.size(), SplitAtUnicodeSpaces(SplitFirstWord(row.text).word).size());
  }
  if (row.cells.size() == 1 || first.size() == 1) return 1;
  // Kaldi's scripts write `word 1.0<TAB>phones`.
  if (IsDecimal(first[1]) && NumberIn(first[1]) <= 1) return 1;
  Require(stats.has_columns(),
          "{} has spaces before its tab, and other lines have no tab; where does the word end?",
          Quote(row.text));
  return first.size();
}

LexiconLine ToLine(const Row& row, const LexiconStats& stats) {
  const auto end_of_word = row.cells[0].begin() + static_cast<int>(FieldsOfWord(row, stats));
  LexiconLine line{.place = row.place,
                   .word = Join({row.cells[0].begin(), end_of_word}, " "),
                   .fields = {end_of_word, row.cells[0].end()},
                   .is_spelled_out = row.is_spelled_out,
                   .has_columns = row.cells.size() > 1};
  if (!row.is_spelled_out || Length(line.word) != line.fields.size()) {
    line.word = std::string(Trim(WithoutVariantNumber(line.word)));
  }
  const auto is_number = [](const std::string& field) { return NumberIn(field).has_value(); };
  for (auto cell = row.cells.begin() + 1; cell != row.cells.end(); ++cell) {
    const bool is_last = cell + 1 == row.cells.end();
    if (cell->size() > 1 && (is_last || !std::ranges::all_of(*cell, is_number))) {
      Require(is_last && std::ranges::all_of(line.fields, is_number),
              "expected the phones in one column, or one in each, found a further column in {}",
              Quote(row.text));
      line.number_columns = Size(line.fields);
    }
    line.fields.insert(line.fields.end(), cell->begin(), cell->end());
  }
  return line;
}

// What a web page or a word processor leaves in a phone would make a second one that looks the
// same. These are fewer than a message shows as invisible: joiners, variation selectors and fillers
// can be letters.
void RemoveInvisibleCharacters(LexiconLine& line) {
  constexpr std::u32string_view kInvisible = U"\u00ad\u200b\u200e\u200f\u2060\ufeff";
  if (line.is_spelled_out) return;
  for (std::string& field : line.fields) {
    std::u32string characters = FromUtf8(field);
    std::erase_if(characters, [&](char32_t c) { return std::ranges::count(kInvisible, c) > 0; });
    field = ToUtf8(characters);
  }
  std::erase(line.fields, "");
}

// HTK writes how a word is to be printed in brackets after it.
void RemoveOutputSymbol(LexiconLine& line) {
  const Sentence& fields = line.fields;
  if (line.is_spelled_out || fields.size() < 2) return;
  if (fields[0].size() < 2 || !fields[0].starts_with('[') || !fields[0].ends_with(']')) return;
  line.fields.erase(line.fields.begin());
  line.number_columns = std::max(line.number_columns - 1, 0);
}

// Where spaces alone separate the fields, as in `NEW YORK N UW1 Y AO1 R K`, a word's second half
// shows by being longer than any phone that ends an entry, and by being a word.
void JoinPhrases(std::vector<LexiconLine>& lines) {
  constexpr size_t kShortestUnlistedWord = 4;
  std::set<std::string> words;
  size_t longest_phone = 1;
  for (const LexiconLine& line : lines) {
    words.insert(line.word);
    if (line.fields.size() > 1) longest_phone = std::max(longest_phone, Length(line.fields.back()));
  }
  const auto is_second_half = [&](const LexiconLine& line) {
    if (line.fields.size() < 3 || Length(line.fields[0]) <= longest_phone) return false;
    const std::string& field = line.fields[0];
    if (NumberIn(field) || Fold(line.word).starts_with(Fold(field))) return false;
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    return words.contains(field) ||
           (field.size() >= kShortestUnlistedWord && std::ranges::all_of(field, is_letter));
  };
  for (LexiconLine& line : lines) {
    if (line.has_columns || !is_second_half(line)) continue;
    line.word += ' ' + line.fields[0];
    line.fields.erase(line.fields.begin());
  }
}

}  // namespace

std::vector<LexiconLine> ReadLexiconLines(std::string_view name) {
  std::vector<Row> rows = ReadLexiconRows(name);
  RemoveComments(rows);
  RemoveHeading(rows);
  const LexiconStats stats(rows);
  std::vector<LexiconLine> lines;
  lines.reserve(rows.size());
  for (Row& row : rows) {
    lines.push_back(WithContext(row.place, [&] { return ToLine(row, stats); }));
    RemoveInvisibleCharacters(lines.back());
    RemoveOutputSymbol(lines.back());
    row = {};
  }
  JoinPhrases(lines);
  return lines;
}

}  // namespace jebena
