// The names of labels, as in words.txt and phones.txt: one `symbol number` per line.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace jebena {

class SymbolTable {
 public:
  // Takes an extended file name.
  static SymbolTable Read(std::string_view name);

  // The symbol's number. A new symbol gets the one after the largest, or 0 if it is the first.
  int Add(std::string_view symbol);

  // Throws if the table has either of them.
  void Insert(std::string_view symbol, int number);

  [[nodiscard]] std::optional<int> Find(std::string_view symbol) const;

  // Throws if no symbol has that number, and names the file.
  [[nodiscard]] const std::string& SymbolOf(int number) const;

  [[nodiscard]] const std::map<int, std::string>& symbols() const { return symbols_; }

  // The content of a file.
  [[nodiscard]] std::string ToText() const;

 private:
  std::string name_ = "the symbol table";
  std::map<int, std::string> symbols_;
  std::unordered_map<std::string, int> numbers_;
};

}  // namespace jebena
