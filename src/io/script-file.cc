#include "io/script-file.h"

#include <algorithm>

#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "io/file-name.h"

namespace jebena {

void CheckKey(std::string_view key) {
  Require(!key.empty(), "a key cannot be empty");
  Require(key.size() <= kMaxTokenBytes, "a key is longer than the limit of {} bytes",
          kMaxTokenBytes);
  if (std::any_of(key.begin(), key.end(), [](char c) { return c == ' ' || IsControl(c); })) {
    throw Error("{} is not a key: it has spaces or control characters", Quote(key));
  }
}

std::optional<ScriptEntry> NextScriptEntry(LineReader& lines) {
  const std::optional<std::string> line = lines.Next();
  if (!line) return std::nullopt;
  const FirstWord parts = SplitFirstWord(*line);
  ScriptEntry entry{std::string(parts.word), std::string(parts.rest), lines.Place()};
  WithContext(entry.place, [&] {
    CheckKey(entry.key);
    if (entry.name.empty()) throw Error("expected a key and a file name, found {}", Quote(*line));
  });
  return entry;
}

std::unordered_map<std::string, ScriptEntry> ReadScriptFile(std::string_view name) {
  std::unordered_map<std::string, ScriptEntry> entries;
  LineReader lines(name);
  while (const std::optional<ScriptEntry> entry = NextScriptEntry(lines)) {
    const auto [known, is_new] = entries.emplace(entry->key, *entry);
    if (!is_new) {
      throw Error("{}: the key {} is repeated from {}", entry->place, Quote(entry->key),
                  known->second.place);
    }
  }
  return entries;
}

bool ScriptLoader::Load(const ScriptEntry& entry, const ObjectSink& sink) {
  try {
    WithContext(entry.place, [&] { LoadOrThrow(entry, sink); });
    return true;
  } catch (const ForbiddenError&) {
    throw;
  } catch (const Error& error) {
    if (!permissive_) throw;
    Warn("Skipping {}", error.what());
    return false;
  }
}

void ScriptLoader::LoadOrThrow(const ScriptEntry& entry, const ObjectSink& sink) {
  const RangedName ranged = RangedName::Split(entry.name);
  std::optional<Reader> own_file;
  Reader& reader = WithContext("key " + Quote(entry.key), [&]() -> Reader& {
    CheckNameFromFile(ranged.name);
    const FileName file = FileName::ForReading(ranged.name);
    if (!file.offset) return own_file.emplace(ranged.name);
    if (!archive_ || archive_->input().name() != file.target) return archive_.emplace(ranged.name);
    WithContext(file.target, [&] { archive_->Seek(*file.offset); });
    return *archive_;
  });
  reader.set_key(entry.key);
  reader.Locating([&] {
    sink(reader, ranged.range);
    if (own_file) own_file->input().Close();
  });
}

}  // namespace jebena
