// Table specifiers, `words:name`, such as `ark,s,cs:feats.ark` or `ark,scp:a.ark,a.scp`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/encoding.h"

namespace jebena {

// For arguments that take either a table or a single file.
bool IsTableSpecifier(std::string_view text);

enum class TableKind { kArchive, kScript, kNpyFolder };

struct ReadSpecifier {
  static ReadSpecifier Parse(std::string_view text);

  std::string name;
  TableKind kind = TableKind::kArchive;
  bool permissive = false;      // p: what cannot be read counts as absent.
  bool sorted = false;          // s: the keys are sorted.
  bool sorted_lookups = false;  // cs: so are the look-ups.
  bool once = false;            // o: each key is looked up once.
  bool background = false;      // bg: read ahead.
};

struct WriteSpecifier {
  static WriteSpecifier Parse(std::string_view text);

  std::optional<std::string> archive;
  // With an archive, the index to write. Without one, the list that gives each key its file.
  std::optional<std::string> script;
  std::optional<std::string> npy_folder;  // In place of both.
  Encoding encoding = Encoding::kBinary;
  bool flush = false;
  bool permissive = false;
};

}  // namespace jebena
