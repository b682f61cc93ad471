#include "io/table-scanner.h"

#include "base/log.h"
#include "base/text.h"
#include "io/npy-folder.h"
#include "io/npy.h"
#include "io/progress.h"

namespace jebena {

TableScanner::TableScanner(const ReadSpecifier& specifier)
    : permissive_(specifier.permissive), loader_(specifier.permissive) {
  if (specifier.kind == TableKind::kArchive) archive_.emplace(specifier.name);
  if (specifier.kind == TableKind::kScript) script_.emplace(specifier.name);
  if (specifier.kind == TableKind::kNpyFolder) folder_ = ListNpyFolder(specifier.name);
  name_ = OwnFile() != nullptr ? OwnFile()->name() : specifier.name;
}

Input* TableScanner::OwnFile() {
  if (archive_) return &archive_->input();
  return script_ ? &script_->input() : nullptr;
}

std::optional<std::string> TableScanner::Next(const ObjectSink& sink) {
  if (finished_) return std::nullopt;
  std::optional<std::string> key = archive_ ? NextInArchive(sink) : NextInScript(sink);
  finished_ = !key;
  if (Input* file = OwnFile()) finished_ ? EndProgress(*file) : NoteProgress(*file);
  return key;
}

std::optional<std::string> TableScanner::NextInArchive(const ObjectSink& sink) {
  Reader& reader = *archive_;
  try {
    return reader.Locating([&]() -> std::optional<std::string> {
      reader.set_key("");
      Require(reader.input().offset() > 0 || !reader.input().SkipIf(kNpySignature),
              "this is one NumPy array, not an archive; list it in an scp, or read npy:FOLDER");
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

std::optional<ScriptEntry> TableScanner::NextEntry() {
  if (script_) return NextScriptEntry(*script_);
  if (next_in_folder_ == folder_.size()) return std::nullopt;
  return folder_[next_in_folder_++];
}

std::optional<std::string> TableScanner::NextInScript(const ObjectSink& sink) {
  while (const std::optional<ScriptEntry> entry = NextEntry()) {
    if (!script_keys_.insert(entry->key).second) {
      Warn("{}: the key {} is repeated; both entries are used", entry->place, Quote(entry->key));
    }
    if (loader_.Load(*entry, sink)) return entry->key;
  }
  return std::nullopt;
}

void TableScanner::Interrupt() {
  if (OwnFile() != nullptr) OwnFile()->Interrupt();
}

void TableScanner::Close() {
  finished_ = true;
  if (OwnFile() == nullptr) return;
  EndProgress(*OwnFile());
  try {
    WithContext(name_, [&] { OwnFile()->Close(); });
  } catch (const Error& error) {
    if (!permissive_) throw;
    Warn("{}", error.what());
  }
}

}  // namespace jebena
