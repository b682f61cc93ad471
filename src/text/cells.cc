#include "text/cells.h"

#include <optional>

namespace jebena {
namespace {

// Takes a quoted cell off the start of `row`, if there is one.
std::optional<std::string> TakeQuotedCell(std::string_view& row, char separator) {
  if (!row.starts_with('"')) return std::nullopt;
  std::string cell;
  for (size_t at = 1; at < row.size(); ++at) {
    if (row[at] != '"') {
      cell += row[at];
    } else if (at + 1 == row.size() || row[at + 1] == separator) {
      row.remove_prefix(at + 1);
      return cell;
    } else if (row[++at] == '"') {
      cell += '"';
    } else {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> SplitCells(std::string_view row, char separator) {
  std::vector<std::string> cells;
  for (;; row.remove_prefix(1)) {
    if (std::optional<std::string> quoted = TakeQuotedCell(row, separator)) {
      cells.push_back(std::move(*quoted));
    } else {
      cells.emplace_back(row.substr(0, row.find(separator)));
      row.remove_prefix(cells.back().size());
    }
    if (row.empty()) return cells;
  }
}

}  // namespace jebena
