#include "support/scratch-folder.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace jebena {

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "jebena-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw SystemError(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::Path(std::string_view name) const {
  return fmt::format("{}/{}", path_, name);
}

std::string ScratchFolder::Write(std::string_view name, std::string_view bytes) const {
  std::ofstream(Path(name), std::ios::binary) << bytes;
  return Path(name);
}

std::string ScratchFolder::Read(std::string_view name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace jebena
