// Reads a table by key. A script file fetches each object when it is asked for. An archive, which
// may be a pipe, is read as far as needed and kept in memory; the options s, cs and o bound that.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.h"
#include "io/npy-folder.h"
#include "io/table-reader.h"

namespace jebena {

template <class T>
class TableLookup {
 public:
  explicit TableLookup(std::string_view specifier)
      : specifier_(ReadSpecifier::Parse(specifier)), loader_(specifier_.permissive) {
    if (specifier_.kind == TableKind::kScript) {
      script_ = ReadScriptFile(specifier_.name);
    } else if (specifier_.kind == TableKind::kNpyFolder) {
      for (const ScriptEntry& entry : ListNpyFolder(specifier_.name)) script_[entry.key] = entry;
    } else {
      archive_.emplace(specifier_);
    }
  }

  // The table's file, for messages.
  [[nodiscard]] const std::string& name() const {
    return archive_ ? archive_->name() : specifier_.name;
  }

  // Null if the key is absent. The object is valid until another key is looked up.
  const T* Find(const std::string& key) {
    if (key != last_asked_) {
      Forget(key);
      last_asked_ = key;
      archive_ ? ReadArchiveUpTo(key) : LoadFromScript(key);
    }
    const auto found = kept_.find(key);
    return found == kept_.end() ? nullptr : &found->second;
  }

  // Like Find, but an absent key is an ItemError, so that its utterance is skipped.
  const T& At(const std::string& key) {
    if (const T* value = Find(key)) return *value;
    throw ItemError("{} has no entry for {}{}", name(), Quote(key),
                    specifier_.sorted && archive_ ? " (the option s says that it is sorted)" : "");
  }

  // Call it before committing any output: throws if a command behind the table failed.
  void Close() {
    if (archive_) archive_->Close();
  }

 private:
  // Drops what cannot be asked for again, now that `key` is.
  void Forget(const std::string& key) {
    if (!archive_ || specifier_.once) kept_.erase(last_asked_);
    if (archive_ && specifier_.sorted_lookups) {
      if (key < last_asked_) {
        throw Error("{}: {} is looked up after {}, but the option cs promises sorted order", name(),
                    Quote(key), Quote(last_asked_));
      }
      kept_.erase(kept_.begin(), kept_.lower_bound(key));
    }
  }

  void ReadArchiveUpTo(const std::string& key) {
    while (!kept_.contains(key) && !(specifier_.sorted && last_read_ > key)) {
      std::optional<TableEntry<T>> entry = archive_->Next();
      if (!entry) return;
      if (entry->key == last_read_ || kept_.contains(entry->key)) {
        throw Error("{}: the key {} is repeated", name(), Quote(entry->key));
      }
      if (specifier_.sorted && entry->key < last_read_) {
        throw Error("{}: {} comes after {}, but the option s promises sorted keys", name(),
                    Quote(entry->key), Quote(last_read_));
      }
      last_read_ = entry->key;
      if (!specifier_.sorted_lookups || entry->key >= key) {
        kept_.emplace(std::move(entry->key), std::move(entry->value));
      }
    }
  }

  void LoadFromScript(const std::string& key) {
    const auto entry = script_.find(key);
    if (entry == script_.end()) return;
    std::optional<T> value;
    const ObjectSink sink = [&](Reader& reader, auto range) { value = Decode<T>(reader, range); };
    if (loader_.Load(entry->second, sink)) kept_.emplace(key, std::move(*value));
  }

  ReadSpecifier specifier_;
  std::optional<TableReader<T>> archive_;
  std::unordered_map<std::string, ScriptEntry> script_;
  ScriptLoader loader_;
  std::map<std::string, T> kept_;
  std::string last_asked_;
  std::string last_read_;
};

}  // namespace jebena
