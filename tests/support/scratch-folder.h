#pragma once

#include <string>
#include <string_view>

namespace jebena {

// A folder for one test's files, removed afterwards.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string Path(std::string_view name) const;

  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::string Read(std::string_view name) const;

 private:
  std::string path_;
};

}  // namespace jebena
