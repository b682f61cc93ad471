#include "io/table-scanner.h"

#include "base/log.h"
#include "base/text.h"

namespace jebena {

TableScanner::TableScanner(const ReadSpecifier& specifier)
    : permissive_(specifier.permissive), loader_(specifier.permissive) {
  name_ = specifier.is_script ? script_.emplace(specifier.name).input().name()
                              : archive_.emplace(specifier.name).input().name();
}

std::optional<std::string> TableScanner::Next(const ObjectSink& sink) {
  if (finished_) return std::nullopt;
  std::optional<std::string> key = archive_ ? NextInArchive(sink) : NextInScript(sink);
  finished_ = !key;
  return key;
}

std::optional<std::string> TableScanner::NextInArchive(const ObjectSink& sink) {
  Reader& reader = *archive_;
  try {
    return reader.Locating([&]() -> std::optional<std::string> {
      reader.set_key("");
      reader.SkipByteOrderMark();
      reader.SkipSpace();
      if (reader.input().PeekByte() == Input::kEnd) return std::nullopt;
      std::string key = reader.Token();
      CheckKey(key);
      reader.set_key(key);
      // In text a key alone can be an empty list. After a binary entry it is a cut archive.
      Require(!reader.binary() || reader.input().PeekByte() != Input::kEnd,
              "the data ends too early");
      sink(reader, std::nullopt);
      return key;
    });
  } catch (const Error& error) {
    if (!permissive_) throw;
    Warn("Ending the table at {}", error.what());
    return std::nullopt;
  }
}

std::optional<std::string> TableScanner::NextInScript(const ObjectSink& sink) {
  while (const std::optional<ScriptEntry> entry = NextScriptEntry(*script_)) {
    if (!script_keys_.insert(entry->key).second) {
      Warn("{}: the key {} is repeated; both entries are used", entry->place, Quote(entry->key));
    }
    if (loader_.Load(*entry, sink)) return entry->key;
  }
  return std::nullopt;
}

void TableScanner::Close() {
  finished_ = true;
  try {
    WithContext(name_, [&] { input().Close(); });
  } catch (const Error& error) {
    if (!permissive_) throw;
    Warn("{}", error.what());
  }
}

}  // namespace jebena
