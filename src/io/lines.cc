#include "io/lines.h"

#include "base/text.h"

namespace jebena {

std::optional<std::string> LineReader::Next() {
  return reader_.Locating([&]() -> std::optional<std::string> {
    reader_.SkipByteOrderMark();
    if (reader_.PeekItem() == Input::kEnd) return std::nullopt;
    const std::string line = reader_.Line();
    Require(line.find('\0') == std::string::npos,
            "expected UTF-8 text, found a NUL byte (is the file binary, or saved as UTF-16?)");
    Require(line.find('\r') == std::string::npos || Trim(line).find('\r') == std::string::npos,
            "lines must end with LF or CRLF, found a CR alone");
    return std::string(Trim(line));
  });
}

void ForEachLine(std::string_view name, const std::function<void(std::string_view)>& visit) {
  LineReader lines(name);
  while (const std::optional<std::string> line = lines.Next()) {
    WithContext(lines.Place(), [&] { visit(*line); });
  }
}

std::string_view WithoutComment(std::string_view line) {
  return Trim(line.substr(0, line.find('#')));
}

}  // namespace jebena
