// Where a Vosk model has its files, in today's layout or in the old, flat one.
#pragma once

#include <string>
#include <string_view>

namespace jebena {

enum class VoskFile {
  kModel,
  kTree,
  kModelConfig,
  kMfccConfig,
  kFbankConfig,
  kPitchConfig,
  kGlobalCmvn,
  kIvectorFolder,
  kIvectorExtractor,
  kHclg,
  kHcl,
  kGrammar,
  kDisambigIds,
  kWords,
  kPhones,
  kWordBoundaries,
  kRescoringGrammar,
  kConstArpa,
  kRnnlm,
};

class VoskFolder {
 public:
  // Throws if it is no folder, or needs what Jebena lacks.
  static VoskFolder Open(std::string path);
  // One to write, in today's layout.
  static VoskFolder New(std::string path) { return {std::move(path), Layout::kCurrent}; }
  // One to write, in the layout of this one.
  [[nodiscard]] VoskFolder Like(std::string path) const { return {std::move(path), layout_}; }

  [[nodiscard]] bool is_old() const { return layout_ == Layout::kOld; }

  // Within the folder.
  [[nodiscard]] std::string_view NameOf(VoskFile file) const;
  [[nodiscard]] std::string PathOf(VoskFile file) const;
  [[nodiscard]] bool Has(VoskFile file) const;

  // These give the path. The first throws unless a regular file is there. The second makes the
  // folders on the way.
  [[nodiscard]] std::string ToRead(VoskFile file) const;
  [[nodiscard]] std::string ToWrite(VoskFile file) const;

 private:
  enum class Layout { kCurrent, kOld };

  VoskFolder(std::string path, Layout layout) : path_(std::move(path)), layout_(layout) {}

  std::string path_;
  Layout layout_;
};

}  // namespace jebena
