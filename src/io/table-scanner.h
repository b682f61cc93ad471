// Walks through an archive, a script file or a folder. This is the part of reading a table that
// does not depend on the type of its objects.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "io/lines.h"
#include "io/reader.h"
#include "io/script-file.h"
#include "io/specifier.h"

namespace jebena {

class TableScanner {
 public:
  explicit TableScanner(const ReadSpecifier& specifier);

  // The table's file, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  // Hands the next object to `sink` and returns its key; nothing at the end.
  std::optional<std::string> Next(const ObjectSink& sink);

  // For leaving before the end: throws if the command behind the table failed.
  void Close();

  // For another thread: ends a wait of Next() for the table's own file.
  void Interrupt();

 private:
  // Null for a folder.
  Input* OwnFile();
  std::optional<ScriptEntry> NextEntry();
  std::optional<std::string> NextInArchive(const ObjectSink& sink);
  std::optional<std::string> NextInScript(const ObjectSink& sink);

  bool permissive_;
  bool finished_ = false;
  std::string name_;
  std::optional<Reader> archive_;
  std::optional<LineReader> script_;
  std::vector<ScriptEntry> folder_;
  size_t next_in_folder_ = 0;
  ScriptLoader loader_;
  std::unordered_set<std::string> script_keys_;
};

}  // namespace jebena
