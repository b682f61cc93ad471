#include "exchange/vosk/folder.h"

#include <array>
#include <filesystem>

#include "base/error.h"
#include "io/folder-writer.h"

namespace jebena {
namespace {

namespace fs = std::filesystem;

struct Names {
  std::string_view current;
  std::string_view old = current;
};

// In the order of VoskFile.
constexpr auto kNames = std::to_array<Names>({
    {"am/final.mdl", "final.mdl"},
    {"am/tree", "tree"},
    {"conf/model.conf"},
    {"conf/mfcc.conf", "mfcc.conf"},
    {"conf/fbank.conf"},
    {"conf/pitch.conf", "pitch.conf"},
    {"am/global_cmvn.stats", "global_cmvn.stats"},
    {"ivector"},
    {"ivector/final.ie"},
    {"graph/HCLG.fst", "HCLG.fst"},
    {"graph/HCLr.fst", "HCLr.fst"},
    {"graph/Gr.fst", "Gr.fst"},
    {"graph/disambig_tid.int", "disambig_tid.int"},
    {"graph/words.txt", "words.txt"},
    {"graph/phones.txt", "phones.txt"},
    {"graph/phones/word_boundary.int", "word_boundary.int"},
    {"rescore/G.fst"},
    {"rescore/G.carpa"},
    {"rnnlm/final.raw"},
});

}  // namespace

// A folder that is whole in neither layout gets the one that it comes nearer to.
VoskFolder VoskFolder::Open(std::string path) {
  using enum VoskFile;
  std::error_code error;
  Require(fs::is_directory(path, error), "{}: no such folder", path);
  VoskFolder folder = New(std::move(path));
  const VoskFolder old(folder.path_, Layout::kOld);
  const int current_files = (folder.Has(kModel) ? 1 : 0) + (folder.Has(kModelConfig) ? 1 : 0);
  const int old_files = (old.Has(kModel) ? 1 : 0) + (old.Has(kMfccConfig) ? 1 : 0);
  if (old_files > current_files) folder = old;
  Require(!folder.Has(kPitchConfig),
          "{}: the model needs pitch features, which Jebena does not have",
          folder.PathOf(kPitchConfig));
  return folder;
}

std::string_view VoskFolder::NameOf(VoskFile file) const {
  const Names& names = kNames.at(static_cast<size_t>(file));
  return is_old() ? names.old : names.current;
}

std::string VoskFolder::PathOf(VoskFile file) const { return fs::path(path_) / NameOf(file); }

bool VoskFolder::Has(VoskFile file) const {
  std::error_code error;
  return fs::exists(PathOf(file), error);
}

std::string VoskFolder::ToRead(VoskFile file) const {
  std::error_code error;
  Require(Has(file), "{}: no such file, and a Vosk model needs it", PathOf(file));
  Require(fs::is_regular_file(PathOf(file), error), "{}: expected a regular file", PathOf(file));
  return PathOf(file);
}

std::string VoskFolder::ToWrite(VoskFile file) const {
  MakeFolder(fs::path(PathOf(file)).parent_path());
  return PathOf(file);
}

}  // namespace jebena
