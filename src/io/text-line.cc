#include "io/text-line.h"

#include "base/error.h"
#include "base/text.h"

namespace jebena {

std::string_view TidyLine(std::string_view line) {
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = Trim(line);
  Require(line.find('\0') == std::string_view::npos,
          "expected UTF-8 text, found a NUL byte (is the file binary, or saved as UTF-16?)");
  Require(line.find('\r') == std::string_view::npos,
          "lines must end with LF or CRLF, found a CR alone");
  return line;
}

}  // namespace jebena
