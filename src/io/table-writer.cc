#include "io/table-writer.h"

#include "base/text.h"
#include "io/npy-folder.h"

namespace jebena {

TableOutput::TableOutput(std::string_view specifier)
    : specifier_(WriteSpecifier::Parse(specifier)) {
  if (specifier_.npy_folder) return;
  if (!specifier_.archive) {
    if (!CommandsFromFilesAllowed()) {
      throw ForbiddenError("{}: --allow-commands=false forbids writing through an scp file",
                           Quote(specifier));
    }
    destinations_ = ReadScriptFile(*specifier_.script);
    return;
  }
  const auto mode = [&] {
    return specifier_.flush ? Output::Mode::kInPlace : Output::Mode::kAtomic;
  };
  if (specifier_.script) {
    Require(FileName::ForWriting(*specifier_.archive).kind == FileName::Kind::kFile,
            "{}: an scp can only point into an archive that is a file", Quote(specifier));
    Require(specifier_.archive != specifier_.script, "{}: the two files have one name",
            Quote(specifier));
    // Whoever reads the index from a pipe will open the archive at once.
    if (index_.emplace(*specifier_.script, mode()).is_direct()) specifier_.flush = true;
  }
  archive_.emplace(*specifier_.archive, mode());
}

void TableOutput::WriteEntry(std::string_view key, const std::function<void(Writer&)>& encode) {
  CheckKey(key);
  if (!archive_) return WriteToOwnFile(key, encode);
  Writer writer(*archive_, specifier_.encoding);
  writer.Token(key);
  const int64_t offset = archive_->offset();
  encode(writer);
  if (specifier_.flush) archive_->Flush();
  if (index_) index_->Write(fmt::format("{} {}:{}\n", key, *specifier_.archive, offset));
  if (index_ && specifier_.flush) index_->Flush();
}

std::optional<ScriptEntry> TableOutput::DestinationOf(std::string_view key) {
  const auto found = destinations_.find(std::string(key));
  if (const std::optional<std::string>& folder = specifier_.npy_folder) {
    Require(found == destinations_.end(), "npy:{}: the key {} is repeated", *folder, Quote(key));
    const ScriptEntry entry{std::string(key), PrepareNpyFile(*folder, key), "npy:" + *folder};
    return destinations_[entry.key] = entry;
  }
  if (found != destinations_.end()) return found->second;
  Require(specifier_.permissive, "{}: no file is given for the key {}", *specifier_.script,
          Quote(key));
  return std::nullopt;
}

void TableOutput::WriteToOwnFile(std::string_view key, const std::function<void(Writer&)>& encode) {
  const std::optional<ScriptEntry> destination = DestinationOf(key);
  if (!destination) return;
  WithContext(destination->place, [&] {
    Output output(destination->name);
    Writer writer(output, EncodingOfFile(destination->name, specifier_.encoding));
    encode(writer);
    output.Commit();
  });
}

void TableOutput::Close() {
  if (archive_) archive_->Close();
  if (index_) index_->Close();
}

void TableOutput::Commit() {
  Close();
  // In this order, no old index ever points into a new archive.
  if (index_) index_->RemoveOld();
  if (archive_) archive_->Commit();
  if (index_) index_->Commit();
}

}  // namespace jebena
