#include "io/table-writer.h"

#include "base/text.h"

namespace jebena {

TableOutput::TableOutput(std::string_view specifier)
    : specifier_(WriteSpecifier::Parse(specifier)) {
  if (specifier_.npy_folder) {
    npy_folder_.emplace(*specifier_.npy_folder);
    return;
  }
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
  if (npy_folder_) return npy_folder_->Write(key, encode);
  if (!archive_) return WriteToOwnFile(key, encode);
  Writer writer(*archive_, specifier_.encoding);
  writer.Token(key);
  const int64_t offset = archive_->offset();
  encode(writer);
  if (specifier_.flush) archive_->Flush();
  if (index_) index_->Write(fmt::format("{} {}:{}\n", key, *specifier_.archive, offset));
  if (index_ && specifier_.flush) index_->Flush();
}

void TableOutput::WriteToOwnFile(std::string_view key, const std::function<void(Writer&)>& encode) {
  const auto found = destinations_.find(std::string(key));
  if (found == destinations_.end()) {
    Require(specifier_.permissive, "{}: no file is given for the key {}", *specifier_.script,
            Quote(key));
    return;
  }
  const ScriptEntry& destination = found->second;
  WithContext(destination.place, [&] {
    Output output(destination.name);
    Writer writer(output, EncodingOfFile(destination.name, specifier_.encoding));
    encode(writer);
    output.Commit();
  });
}

void TableOutput::Close() {
  if (archive_) archive_->Close();
  if (index_) index_->Close();
  if (npy_folder_) npy_folder_->Close();
}

void TableOutput::Commit() {
  Close();
  // In this order, no old index ever points into a new archive.
  if (index_) index_->RemoveOld();
  if (archive_) archive_->Commit();
  if (index_) index_->Commit();
  if (npy_folder_) npy_folder_->Commit();
}

}  // namespace jebena
