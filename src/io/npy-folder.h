// The table npy:FOLDER, in which the object of each key is the file FOLDER/KEY.npy.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/script-file.h"

namespace jebena {

// In the order of the keys.
std::vector<ScriptEntry> ListNpyFolder(const std::string& folder);

// The file that `key` is written to. Makes the folder if it is missing.
std::string PrepareNpyFile(const std::string& folder, std::string_view key);

}  // namespace jebena
