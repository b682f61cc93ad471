#include "io/text-line.h"

#include "base/error.h"
#include "base/text.h"

namespace jebena {

std::string_view TidyLine(std::string_view line) {
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = Trim(line);
  Require(!line.starts_with("\xFF\xFE") && !line.starts_with("\xFE\xFF"),
          "expected UTF-8 text, but the file is saved as UTF-16");
  Require(!line.starts_with("\x1f\x8b"),
          "expected text, but this is compressed with gzip; read it as 'gzip -dc FILE |'");
  Require(!line.starts_with("PK\x03\x04"),
          "expected text, but this is a zip archive or an office document; save it as UTF-8 text");
  Require(line.find('\0') == std::string_view::npos,
          "expected UTF-8 text, found a NUL byte (is the file binary, or saved as UTF-16?)");
  return line;
}

}  // namespace jebena
