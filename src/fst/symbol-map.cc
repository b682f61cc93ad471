#include "fst/symbol-map.h"

#include <algorithm>

#include "base/text.h"
#include "fst/fst-format.h"
#include "io/lines.h"

namespace jebena {
namespace {

uint64_t HashOf(std::string_view symbol) { return std::hash<std::string_view>()(symbol); }

SymbolTable ReadTable(std::string_view name, bool allows_repeats) {
  SymbolTable table{std::string(name)};
  ForEachLine(name, [&](std::string_view line) {
    const std::vector<std::string_view> fields = Words(line);
    Require(fields.size() == 2, "expected a symbol and its number, found {}", Quote(line));
    const int number = CheckedLabel(Parse<int>(fields[1]));
    if (allows_repeats && (table.Has(number) || table.Find(fields[0]))) return;
    table.Insert(fields[0], number);
  });
  Require(!table.symbols().empty(), "{}: expected a symbol table, but the file is empty", name);
  table.Sort();
  return table;
}

}  // namespace

SymbolTable SymbolTable::Read(std::string_view name) { return ReadTable(name, false); }

SymbolTable SymbolTable::ReadRelabelled(std::string_view name) { return ReadTable(name, true); }

void SymbolTable::Insert(std::string_view symbol, int number) {
  if (Find(symbol)) throw Error("the symbol {} is repeated", Quote(symbol));
  if (Has(number)) {
    throw Error("{} and {} both have the number {}", Quote(SymbolOf(number)), Quote(symbol),
                number);
  }
  Require(number < std::numeric_limits<int>::max(), "the number {} is too large", number);
  const auto is_new = [](int /*place*/) { return false; };
  by_symbol_.FindOrAdd(HashOf(symbol), is_new, Size(entries_));
  by_number_.FindOrAdd(Hash(number), is_new, Size(entries_));
  entries_.emplace_back(number, symbol);
  next_number_ = std::max(next_number_, number + 1);
}

void SymbolTable::Sort() {
  if (std::ranges::is_sorted(entries_, {}, &Entry::first)) return;
  std::deque<Entry> sorted = std::move(entries_);
  std::ranges::sort(sorted, {}, &Entry::first);
  *this = SymbolTable(name_);
  for (; !sorted.empty(); sorted.pop_front()) Insert(sorted.front().second, sorted.front().first);
}

int SymbolTable::Add(std::string_view symbol) {
  if (const std::optional<int> known = Find(symbol)) return *known;
  Insert(symbol, next_number_);
  return entries_.back().first;
}

std::optional<int> SymbolTable::Find(std::string_view symbol) const {
  const std::optional<int> place =
      by_symbol_.Find(HashOf(symbol), [&](int i) { return entries_[i].second == symbol; });
  return place ? std::optional(entries_[*place].first) : std::nullopt;
}

std::optional<int> SymbolTable::PlaceOf(int number) const {
  return by_number_.Find(Hash(number), [&](int i) { return entries_[i].first == number; });
}

const std::string& SymbolTable::SymbolOf(int number) const {
  const std::optional<int> place = PlaceOf(number);
  if (!place) throw Error("{} has no symbol with the number {}", name_, number);
  return entries_[*place].second;
}

std::string SymbolTable::ToText() const {
  std::string text;
  for (const auto& [number, symbol] : entries_) text += fmt::format("{} {}\n", symbol, number);
  return text;
}

}  // namespace jebena
