#include "io/npy-folder.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "io/npy.h"

namespace jebena {

std::vector<ScriptEntry> ListNpyFolder(const std::string& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator files(folder, error);
  Require(!error, "{}: cannot list the folder: {}", folder, error.message());
  std::vector<ScriptEntry> entries;
  for (const std::filesystem::path& file : files) {
    const std::string key = file.stem();
    // Beside each file that it copies, macOS may leave one with attributes.
    if (file.extension() != kNpySuffix || key.starts_with("._")) continue;
    WithContext(file.string(), [&] { CheckKey(key); });
    entries.push_back({key, file, "npy:" + folder});
  }
  std::sort(entries.begin(), entries.end(),
            [](const ScriptEntry& a, const ScriptEntry& b) { return a.key < b.key; });
  return entries;
}

std::string PrepareNpyFile(const std::string& folder, std::string_view key) {
  Require(key.find_first_of("/|") == std::string_view::npos && !key.starts_with("._"),
          "npy:{}: the key {} cannot be the name of a file", folder, Quote(key));
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  Require(!error, "{}: cannot make the folder: {}", folder, error.message());
  return std::filesystem::path(folder) / fmt::format("{}{}", key, kNpySuffix);
}

}  // namespace jebena
