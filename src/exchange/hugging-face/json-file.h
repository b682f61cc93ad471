// The JSON files of a Hugging Face folder, which may come from a stranger.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/text.h"

namespace jebena::hugging_face {

inline constexpr int64_t kMaxJsonBytes = int64_t{16} << 20;

// Gives the name for an Input. Throws unless it is a regular file, whose size is known.
std::string RegularFile(const std::filesystem::path& file);

class JsonObject {
 public:
  // Throws unless `text` is an object. `place` is for messages.
  JsonObject(std::string_view text, const std::string& place);
  // An absent file gives an empty object.
  static JsonObject ReadIfThere(const std::filesystem::path& file);
  static JsonObject Read(const std::filesystem::path& file);

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] std::vector<std::string> Keys() const;
  // Null counts as absent.
  [[nodiscard]] bool Has(const std::string& key) const;
  [[nodiscard]] bool HasObject(const std::string& key) const {
    return Has(key) && value_[key].is_object();
  }
  [[nodiscard]] JsonObject Object(const std::string& key) const;

  // These throw if the value is of another type, or if there is neither one nor a fallback.
  [[nodiscard]] bool Bool(const std::string& key, bool fallback) const;
  [[nodiscard]] std::string Text(const std::string& key,
                                 const std::optional<std::string>& fallback = {}) const;
  [[nodiscard]] double Number(const std::string& key, double fallback) const;
  [[nodiscard]] int Int(const std::string& key, int least, int most,
                        std::optional<int> fallback = {}) const;
  [[nodiscard]] std::vector<int64_t> Ints(const std::string& key, int64_t least,
                                          int64_t most) const;

 private:
  JsonObject(nlohmann::json value, std::string place, std::nullptr_t /*is_parsed*/);
  [[nodiscard]] const nlohmann::json& At(const std::string& key) const;
  void Expect(bool holds, const std::string& key, std::string_view what) const;

  nlohmann::json value_;
  std::string place_;
};

}  // namespace jebena::hugging_face
