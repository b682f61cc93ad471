// Writes a table. Its files take their names at Commit(); without that call, as after an error,
// existing files stay as they were.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "io/codec.h"
#include "io/npy-folder.h"
#include "io/output.h"
#include "io/script-file.h"
#include "io/specifier.h"

namespace jebena {

// The part that does not depend on the type of the objects.
class TableOutput {
 public:
  explicit TableOutput(std::string_view specifier);

  // Ends the writing and reports any failure, without replacing old files yet. A program with
  // several tables closes them all before it commits the first.
  void Close();
  void Commit();

 protected:
  void WriteEntry(std::string_view key, const std::function<void(Writer&)>& encode);

 private:
  void WriteToOwnFile(std::string_view key, const std::function<void(Writer&)>& encode);

  WriteSpecifier specifier_;
  std::optional<Output> index_;
  std::optional<Output> archive_;
  std::optional<NpyFolderWriter> npy_folder_;
  std::unordered_map<std::string, ScriptEntry> destinations_;
};

template <class T>
class TableWriter : public TableOutput {
 public:
  using TableOutput::TableOutput;

  void Write(std::string_view key, const T& value) {
    WriteEntry(key, [&](Writer& writer) { Encode(writer, value); });
  }
};

}  // namespace jebena
