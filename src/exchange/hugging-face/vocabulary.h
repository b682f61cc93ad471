#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace jebena::hugging_face {

// The lines of tokens.txt, from vocab.json. An alphabet of capitals becomes small letters.
std::vector<std::string> ReadVocabulary(const std::filesystem::path& folder, int size, int blank);

}  // namespace jebena::hugging_face
