// The table npy:FOLDER, in which the object of each key is the file FOLDER/KEY.npy.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.h"
#include "io/script-file.h"
#include "io/writer.h"

namespace jebena {

// In the order of the keys.
std::vector<ScriptEntry> ListNpyFolder(const std::string& folder);

// Replaces the table in a folder. A hidden file there lists the keys that were written last time.
// Only their arrays are ever removed: any other may be the user's only copy.
class NpyFolderWriter {
 public:
  // Makes the folder if it is missing.
  explicit NpyFolderWriter(std::string folder);
  NpyFolderWriter(const NpyFolderWriter&) = delete;
  NpyFolderWriter& operator=(const NpyFolderWriter&) = delete;
  ~NpyFolderWriter();

  void Write(std::string_view key, const std::function<void(Writer&)>& encode);

  // Throws if the folder has arrays of others, which would be read as part of the table.
  void Close();
  // Until this call the folder's arrays are as they were.
  void Commit();

 private:
  std::string folder_;
  bool made_folder_ = false;
  std::set<std::string> old_keys_;
  std::vector<ScriptEntry> obsolete_;
  std::map<std::string, Output> arrays_;
  std::optional<Output> key_list_;
};

}  // namespace jebena
