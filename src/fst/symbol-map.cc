#include "fst/symbol-map.h"

#include "base/text.h"
#include "fst/fst-format.h"
#include "io/lines.h"

namespace jebena {

SymbolTable SymbolTable::Read(std::string_view name) {
  SymbolTable table;
  table.name_ = name;
  ForEachLine(name, [&](std::string_view line) {
    const std::vector<std::string_view> fields = Words(line);
    Require(fields.size() == 2, "expected a symbol and its number, found {}", Quote(line));
    table.Insert(fields[0], CheckedLabel(Parse<int>(fields[1])));
  });
  Require(!table.symbols_.empty(), "{}: expected a symbol table, but the file is empty", name);
  return table;
}

void SymbolTable::Insert(std::string_view symbol, int number) {
  if (!numbers_.emplace(symbol, number).second) {
    throw Error("the symbol {} is repeated", Quote(symbol));
  }
  if (const auto [entry, is_new] = symbols_.emplace(number, symbol); !is_new) {
    throw Error("{} and {} both have the number {}", Quote(entry->second), Quote(symbol), number);
  }
}

int SymbolTable::Add(std::string_view symbol) {
  if (const std::optional<int> known = Find(symbol)) return *known;
  const int number = symbols_.empty() ? 0 : symbols_.rbegin()->first + 1;
  Insert(symbol, number);
  return number;
}

std::optional<int> SymbolTable::Find(std::string_view symbol) const {
  const auto found = numbers_.find(std::string(symbol));
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

const std::string& SymbolTable::SymbolOf(int number) const {
  const auto found = symbols_.find(number);
  Require(found != symbols_.end(), "{} has no symbol with the number {}", name_, number);
  return found->second;
}

std::string SymbolTable::ToText() const {
  std::string text;
  for (const auto& [number, symbol] : symbols_) text += fmt::format("{} {}\n", symbol, number);
  return text;
}

}  // namespace jebena
