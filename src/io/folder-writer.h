// Files of one folder that take their names together.
#pragma once

#include <filesystem>
#include <list>

#include "io/codec.h"

namespace jebena {

// With its parents. False if it was there.
inline bool MakeFolder(const std::filesystem::path& path) {
  std::error_code error;
  const bool is_new = std::filesystem::create_directories(path, error);
  Require(!error, "{}: cannot make the folder: {}", path.string(), error.message());
  return is_new;
}

class FolderWriter {
 public:
  explicit FolderWriter(std::filesystem::path path) : path_(std::move(path)) {}

  void WriteText(std::string_view name, std::string_view text) { Open(name).Write(text); }

  template <class T>
  void Write(std::string_view name, const T& value, Encoding encoding) {
    Writer writer(Open(name), encoding);
    Encode(writer, value);
  }

  // Files with `obsolete` names would not agree with the new ones.
  void Commit(std::initializer_list<std::string_view> obsolete = {}) {
    for (Output& file : files_) file.Close();
    for (const std::string_view name : obsolete) Output((path_ / name).string()).RemoveOld();
    for (Output& file : files_) file.Commit();
  }

 private:
  Output& Open(std::string_view name) {
    const std::filesystem::path file = path_ / name;
    MakeFolder(file.parent_path());
    return files_.emplace_back(file.string());
  }

  std::filesystem::path path_;
  std::list<Output> files_;
};

}  // namespace jebena
