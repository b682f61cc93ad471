// Script (scp) files: lines of `key name`, where the name says where the key's object lies.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "io/lines.h"
#include "io/reader.h"

namespace jebena {

// Reads one object, cuts the range from it if there is one, and keeps the result.
using ObjectSink = std::function<void(Reader&, std::optional<std::string_view> range)>;

// Throws unless `key` can stand in a table.
void CheckKey(std::string_view key);

struct ScriptEntry {
  std::string key;
  std::string name;
  std::string place;  // `file:line`.
};

std::optional<ScriptEntry> NextScriptEntry(LineReader& lines);

// The whole file by key. A repeated key is an error.
std::unordered_map<std::string, ScriptEntry> ReadScriptFile(std::string_view name);

// Fetches the objects of entries. The last archive stays open, as neighbours mostly share one.
class ScriptLoader {
 public:
  // With `permissive`, an object that cannot be read gives a warning.
  explicit ScriptLoader(bool permissive) : permissive_(permissive) {}

  // Returns whether `sink` has the object.
  bool Load(const ScriptEntry& entry, const ObjectSink& sink);

 private:
  void LoadOrThrow(const ScriptEntry& entry, const ObjectSink& sink);

  bool permissive_;
  std::optional<Reader> archive_;
};

}  // namespace jebena
