#include "io/specifier.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/npy.h"

namespace jebena {
namespace {

constexpr std::array<std::string_view, 16> kKnownWords = {
    "ark", "scp", "npy", "b", "t", "f", "nf", "p", "np", "s", "ns", "cs", "ncs", "o", "no", "bg"};

struct Parts {
  std::vector<std::string_view> words;
  std::string_view name;
};

Parts SplitSpecifier(std::string_view text) {
  const size_t colon = text.find(':');
  Require(colon != std::string_view::npos, "expected a table, such as ark:FILE or scp:FILE");
  Require(!IsSpace(text.back()), "a table cannot end with a space");
  Parts parts{Split(text.substr(0, colon), ','), text.substr(colon + 1)};
  for (std::string_view& word : parts.words) word = Trim(word);
  return parts;
}

std::optional<TableKind> KindOf(std::string_view word) {
  if (word == "ark") return TableKind::kArchive;
  if (word == "scp") return TableKind::kScript;
  if (word == "npy") return TableKind::kNpyFolder;
  return std::nullopt;
}

// A key becomes part of a name in the folder, and so must never reach a shell.
void RequireFolder(std::string_view name) {
  Require(!name.empty() && name != "-" && name.find('|') == std::string_view::npos &&
              !name.ends_with(kNpySuffix),
          "npy takes a folder, with a file KEY.npy for each key");
}

// Handles the pair `name` (on) and `nname` (off).
bool SetSwitch(std::string_view word, std::string_view name, bool& value) {
  if (word != name && !(word.starts_with('n') && word.substr(1) == name)) return false;
  value = word == name;
  return true;
}

}  // namespace

bool IsTableSpecifier(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return false;
  bool has_kind = false;
  for (const std::string_view piece : Split(text.substr(0, colon), ',')) {
    const std::string_view word = Trim(piece);
    if (std::find(kKnownWords.begin(), kKnownWords.end(), word) == kKnownWords.end()) return false;
    has_kind = has_kind || KindOf(word).has_value();
  }
  return has_kind;
}

ReadSpecifier ReadSpecifier::Parse(std::string_view text) {
  return WithContext(Quote(text), [&] {
    const Parts parts = SplitSpecifier(text);
    ReadSpecifier result{.name = std::string(parts.name)};
    int kinds = 0;
    for (const std::string_view word : parts.words) {
      if (const std::optional<TableKind> named = KindOf(word)) {
        result.kind = *named;
        ++kinds;
      } else if (word == "bg") {
        result.background = true;
      } else {
        Require(word == "b" || word == "t" || SetSwitch(word, "p", result.permissive) ||
                    SetSwitch(word, "s", result.sorted) ||
                    SetSwitch(word, "cs", result.sorted_lookups) ||
                    SetSwitch(word, "o", result.once),
                "{} is not an option of a table to read", Quote(word));
      }
    }
    Require(kinds == 1, "a table to read is either ark or scp, or else npy");
    if (result.kind == TableKind::kNpyFolder) RequireFolder(parts.name);
    return result;
  });
}

WriteSpecifier WriteSpecifier::Parse(std::string_view text) {
  return WithContext(Quote(text), [&] {
    const Parts parts = SplitSpecifier(text);
    WriteSpecifier result;
    for (const std::string_view word : parts.words) {
      if (word == "ark") {
        Require(!result.archive && !result.script, "ark comes once, and before scp");
        result.archive = parts.name;
      } else if (word == "scp") {
        Require(!result.script, "scp comes once");
        result.script = parts.name;
      } else if (word == "npy") {
        RequireFolder(parts.name);
        result.npy_folder = parts.name;
      } else if (word == "b" || word == "t") {
        result.encoding = BinaryIf(word == "b");
      } else {
        Require(SetSwitch(word, "f", result.flush) || SetSwitch(word, "p", result.permissive),
                "{} is not an option of a table to write", Quote(word));
      }
    }
    Require((result.archive || result.script) != result.npy_folder.has_value(),
            "a table to write is ark, scp or ark,scp, or else npy");
    if (result.archive && result.script) {
      const size_t comma = parts.name.find(',');
      Require(comma != std::string_view::npos, "ark,scp needs two names: ark,scp:A.ark,A.scp");
      result.archive = parts.name.substr(0, comma);
      result.script = parts.name.substr(comma + 1);
    }
    Require(!result.archive.value_or("").ends_with(kNpySuffix),
            "NumPy cannot read an archive; npy:FOLDER writes a file for each key");
    return result;
  });
}

}  // namespace jebena
