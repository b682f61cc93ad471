#include "io/npy-folder.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/log.h"
#include "base/text.h"
#include "io/folder-writer.h"
#include "io/lines.h"
#include "io/npy.h"

namespace jebena {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKeyList = ".jebena-keys";

}  // namespace

std::vector<ScriptEntry> ListNpyFolder(const std::string& folder) {
  std::error_code error;
  const fs::directory_iterator files(folder, error);
  Require(!error, "{}: cannot list the folder: {}", folder, error.message());
  std::vector<ScriptEntry> entries;
  for (const fs::path& file : files) {
    const std::string key = file.stem();
    // Beside each file that it copies, macOS may leave one with attributes.
    if (file.extension() != kNpySuffix || key.starts_with("._")) continue;
    WithContext(file.string(), [&] { CheckKey(key); });
    entries.push_back({key, file, "npy:" + folder});
  }
  std::ranges::sort(entries, {}, &ScriptEntry::key);
  return entries;
}

NpyFolderWriter::NpyFolderWriter(std::string folder) : folder_(std::move(folder)) {
  made_folder_ = MakeFolder(folder_);
  std::error_code error;
  if (const fs::path list = fs::path(folder_) / kKeyList; fs::exists(list, error)) {
    ForEachLine(list.string(), [&](std::string_view key) { old_keys_.emplace(key); });
  }
}

NpyFolderWriter::~NpyFolderWriter() {
  arrays_.clear();
  key_list_.reset();
  if (made_folder_) rmdir(folder_.c_str());  // It is empty only after a failure.
}

void NpyFolderWriter::Write(std::string_view key, const std::function<void(Writer&)>& encode) {
  WithContext("npy:" + folder_, [&] {
    Require(key.find_first_of("/|") == std::string_view::npos && !key.starts_with("._"),
            "the key {} cannot be the name of a file", Quote(key));
    const std::string file = fs::path(folder_) / fmt::format("{}{}", key, kNpySuffix);
    const auto [array, is_new] = arrays_.try_emplace(std::string(key), file);
    Require(is_new, "the key {} is repeated", Quote(key));
    Writer writer(array->second, Encoding::kNumpy);
    encode(writer);
    array->second.Close();
  });
}

void NpyFolderWriter::Close() {
  if (key_list_) return;
  for (ScriptEntry& entry : ListNpyFolder(folder_)) {
    if (arrays_.contains(entry.key)) continue;
    Require(old_keys_.contains(entry.key),
            "{} is not from an earlier table, and would be read as part of this one; move it, or "
            "write to another folder",
            entry.name);
    obsolete_.push_back(std::move(entry));
  }
  key_list_.emplace((fs::path(folder_) / kKeyList).string());
  for (const auto& [key, array] : arrays_) key_list_->Write(key + '\n');
  key_list_->Close();
}

void NpyFolderWriter::Commit() {
  Close();
  for (const ScriptEntry& entry : obsolete_) {
    if (unlink(entry.name.c_str()) != 0) throw SystemError(entry.name + ": cannot remove");
  }
  if (key_list_) key_list_->Commit();
  for (auto& [key, array] : arrays_) array.Commit();
  if (obsolete_.empty()) return;
  Warn("npy:{}: removed the entries that only the earlier table had, {} in all, such as {}",
       folder_, obsolete_.size(), Quote(obsolete_[0].key));
}

}  // namespace jebena
