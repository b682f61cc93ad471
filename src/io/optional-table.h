// For programs that write several tables.
#pragma once

#include <optional>
#include <string>

#include "io/table-writer.h"

namespace jebena {

// A table that the user may leave out, or name by an empty word.
template <class T>
class OptionalTable {
 public:
  explicit OptionalTable(const std::optional<std::string>& specifier) {
    if (specifier && !specifier->empty()) table_.emplace(*specifier);
  }

  void Write(std::string_view key, const T& value) {
    if (table_) table_->Write(key, value);
  }
  void Close() {
    if (table_) table_->Close();
  }
  void Commit() {
    if (table_) table_->Commit();
  }

 private:
  std::optional<TableWriter<T>> table_;
};

// None replaces its file unless all could be written.
template <class... Tables>
void CommitTogether(Tables&... tables) {
  (tables.Close(), ...);
  (tables.Commit(), ...);
}

}  // namespace jebena
