// The names of labels, as in words.txt and phones.txt: one `symbol number` per line.
// As fst/symbol-table.h, this file would hide OpenFst's.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "fst/hash-index.h"

namespace jebena {

class SymbolTable {
 public:
  using Entry = std::pair<int, std::string>;

  // The name is for messages.
  explicit SymbolTable(std::string name = "the symbol table") : name_(std::move(name)) {}

  // Takes an extended file name.
  static SymbolTable Read(std::string_view name);
  // The same for a table that may have been relabelled for look-ahead, which gives all unused
  // symbols one number. The first of them keeps it.
  static SymbolTable ReadRelabelled(std::string_view name);

  // The symbol's number. A new symbol gets the one after the largest, or 0 if it is the first.
  int Add(std::string_view symbol);

  // Throws if the table has either of them.
  void Insert(std::string_view symbol, int number);

  [[nodiscard]] std::optional<int> Find(std::string_view symbol) const;
  [[nodiscard]] bool Has(int number) const { return PlaceOf(number).has_value(); }

  // Throws if no symbol has that number, and names the file.
  [[nodiscard]] const std::string& SymbolOf(int number) const;

  // In the order of their insertion, or after Read() or Sort() in that of their numbers.
  [[nodiscard]] const std::deque<Entry>& symbols() const { return entries_; }
  void Sort();

  [[nodiscard]] int next_number() const { return next_number_; }

  // The content of a file.
  [[nodiscard]] std::string ToText() const;

 private:
  [[nodiscard]] std::optional<int> PlaceOf(int number) const;

  std::string name_;
  std::deque<Entry> entries_;
  HashIndex by_symbol_;
  HashIndex by_number_;
  int next_number_ = 0;
};

}  // namespace jebena
