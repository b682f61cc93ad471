// Counts the items that a program has done, and those that it had to skip.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "io/table-reader.h"
#include "io/table-writer.h"

namespace jebena {

class Tally {
 public:
  // `source` names the table that the items come from.
  explicit Tally(std::string source) : source_(std::move(source)) {}

  // Calls `work` for one item. An ItemError skips the item with a warning; any other Error stops
  // the run. Both messages name the table and the key.
  void Process(std::string_view key, const std::function<void()>& work);

  // Logs the counts, or throws NothingDoneError. Call it before committing any output.
  void Finish() const;

 private:
  std::string source_;
  int64_t done_ = 0;
  int64_t skipped_ = 0;
  std::string first_skip_;  // Scripts show the error line alone, so that must carry a cause.
};

// Calls `work(key, value)` for each entry, under a Tally.
template <class T, class Function>
void ForEachEntry(TableReader<T>& table, Function work) {
  Tally tally(table.name());
  while (std::optional<TableEntry<T>> entry = table.Next()) {
    tally.Process(entry->key, [&] { work(entry->key, entry->value); });
  }
  tally.Finish();
}

// The whole of a program that writes `transform(key, value)` for each entry.
template <class In, class Out = In, class Function>
void TransformTable(std::string_view input, std::string_view output, Function transform) {
  TableReader<In> reader(input);
  TableWriter<Out> writer(output);
  ForEachEntry(
      reader, [&](const std::string& key, In& value) { writer.Write(key, transform(key, value)); });
  writer.Commit();
}

}  // namespace jebena
