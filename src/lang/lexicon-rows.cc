#include "lang/lexicon-rows.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "text/cells.h"
#include "text/spelling.h"
#include "text/unicode.h"

namespace jebena {
namespace {

using Row = LexiconRow;

// As make-letter-lexicon writes it. Such a line is an entry, whatever its characters are.
bool IsSpelledOut(std::string_view text) {
  const auto [word, rest] = SplitFirstWord(text);
  if (word.size() + 1 + rest.size() != text.size() || !rest.starts_with(word.front())) return false;
  if (SplitAtUnicodeSpaces(word) != std::vector{word}) return false;
  return rest == Join(CodePoints(word), " ") ||
         rest == Join(CodePoints(WithoutVariantNumber(word)), " ");
}

bool HasCommentMark(std::string_view text) {
  return text.starts_with('#') || text.starts_with(';') || text.starts_with("//");
}

// A few lines in another encoding are left out: CMUdict has one.
std::vector<Row> ReadRows(std::string_view name) {
  constexpr size_t kRowsForEachStray = 1000;
  std::vector<Row> rows;
  std::vector<Row> strays;
  LineReader lines(name);
  while (std::optional<std::string> text = lines.Next()) {
    if (IsUtf8(*text)) {
      rows.push_back(
          {.place = lines.Place(), .text = *text, .is_spelled_out = IsSpelledOut(*text)});
    } else if (!IsBareCommentMark(SplitFirstWord(*text).word)) {
      strays.push_back({lines.Place(), *text});
    }
  }
  if (strays.size() * kRowsForEachStray > rows.size()) {
    WithContext(strays[0].place, [&] { RequireUtf8(strays[0].text); });
  } else if (!strays.empty()) {
    Warn("{}: left out the lines that are not UTF-8, {} in all: {}", strays[0].place, strays.size(),
         Quote(strays[0].text));
  }
  return rows;
}

// A tab, unless most words end at another separator of spreadsheets. A comma may be a decimal one.
char ChooseSeparator(const std::vector<Row>& rows) {
  const auto votes = [](const Row& row) { return !HasCommentMark(row.text); };
  for (const char separator : {';', '|', ',', ' '}) {
    const auto ends_word = [&](const Row& row) {
      if (!votes(row) || row.is_spelled_out) return false;
      const bool is_quoted = row.text.starts_with('"');
      if (separator == ' ' ? !is_quoted : row.text.find(separator) == std::string::npos)
        return false;
      const std::vector<std::string> cells = SplitCells(row.text, separator);
      if (is_quoted) return cells.size() > 1 && !row.text.starts_with(cells[0]);
      return Words(cells[0]).size() <= 1 && row.text.find('\t') == std::string::npos;
    };
    if (2 * std::ranges::count_if(rows, ends_word) > std::ranges::count_if(rows, votes)) {
      return separator;
    }
  }
  return '\t';
}

// Without the comment that may follow the phones. #1 is no comment, but a mistake.
std::vector<Sentence> CellsOf(std::string_view text, char separator) {
  const auto begins_comment = [](const std::string& field) {
    return field == ";" || field.starts_with(";;;") || field.starts_with("//") ||
           (field.starts_with('#') && !IsNumeral(field.substr(1)));
  };
  std::vector<Sentence> cells;
  for (const std::string& cell : SplitCells(text, separator)) {
    Sentence fields = SplitWords(cell);
    if (fields.empty()) continue;
    const auto comment =
        std::find_if(fields.begin() + (cells.empty() ? 1 : 0), fields.end(), begins_comment);
    if (comment != fields.begin()) cells.emplace_back(fields.begin(), comment);
    if (comment != fields.end()) break;
  }
  return cells;
}

void SplitRows(std::vector<Row>& rows) {
  const char separator = ChooseSeparator(rows);
  for (Row& row : rows) {
    row.cells = row.is_spelled_out ? std::vector<Sentence>{SplitWords(row.text)}
                                   : CellsOf(row.text, separator);
    row.is_marked = !row.is_spelled_out && !row.cells.empty() && HasCommentMark(row.cells[0][0]);
  }
  std::erase_if(rows, [](const Row& row) { return row.cells.empty(); });
}

// The second half of such a cell would be an entry of its own.
void RequireWholeCells(const std::vector<Row>& rows) {
  for (size_t i = 1; i < rows.size(); ++i) {
    const Row& before = rows[i - 1];
    const bool opens = before.cells.size() > 1 && before.cells.back()[0].starts_with('"');
    Require(!opens || rows[i].cells.size() > 1 || !rows[i].text.ends_with('"'),
            "{}: a cell has a line break in it; give each pronunciation its own row", before.place);
  }
}

}  // namespace

std::vector<Row> ReadLexiconRows(std::string_view name) {
  std::vector<Row> rows = ReadRows(name);
  SplitRows(rows);
  RequireWholeCells(rows);
  return rows;
}

std::string_view WithoutVariantNumber(std::string_view word) {
  const size_t open = word.rfind('(');
  if (open == 0 || open == std::string_view::npos || !word.ends_with(')')) return word;
  return IsNumeral(word.substr(open + 1, word.size() - open - 2)) ? word.substr(0, open) : word;
}

bool IsBareCommentMark(std::string_view field) {
  return field.find_first_not_of('#') == std::string_view::npos ||
         (field.size() >= 3 && field.find_first_not_of(';') == std::string_view::npos);
}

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
