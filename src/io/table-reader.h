// Reads a table from start to end:
//
//   TableReader<Matrix> features("scp:feats.scp");
//   while (auto entry = features.Next()) Use(entry->key, entry->value);
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/read-ahead.h"
#include "io/codec.h"
#include "io/table-scanner.h"

namespace jebena {

template <class T>
struct TableEntry {
  std::string key;
  T value;
};

template <class T>
class TableReader {
 public:
  explicit TableReader(std::string_view specifier) : TableReader(ReadSpecifier::Parse(specifier)) {}

  explicit TableReader(const ReadSpecifier& specifier) : scanner_(specifier) {
    if (specifier.background)
      read_ahead_.emplace([this] { return Read(); }, [this] { Interrupt(); });
  }

  // The table's file, for messages.
  [[nodiscard]] const std::string& name() const { return scanner_.name(); }

  // Nothing at the end. If a command behind the table failed, this throws instead.
  std::optional<TableEntry<T>> Next() { return read_ahead_ ? read_ahead_->Next() : Read(); }

  // For leaving before the end: throws if a command behind the table failed.
  void Close() {
    read_ahead_.reset();
    scanner_.Close();
  }

  // For another thread: ends a wait of Next() on an idle pipe or terminal.
  void Interrupt() { scanner_.Interrupt(); }

 private:
  std::optional<TableEntry<T>> Read() {
    std::optional<T> value;
    std::optional<std::string> key =
        scanner_.Next([&](Reader& reader, auto range) { value = Decode<T>(reader, range); });
    if (!key) return std::nullopt;
    return TableEntry<T>{std::move(*key), std::move(*value)};
  }

  TableScanner scanner_;
  std::optional<ReadAhead<TableEntry<T>>> read_ahead_;
};

}  // namespace jebena
