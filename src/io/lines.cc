#include "io/lines.h"

#include "base/text.h"
#include "io/text-line.h"

namespace jebena {

std::optional<std::string> LineReader::Next() {
  return reader_.Locating([&]() -> std::optional<std::string> {
    while (reader_.PeekItem() != Input::kEnd) {
      std::string line(TidyLine(reader_.Line()));
      if (!line.empty()) return line;
    }
    return std::nullopt;
  });
}

void ForEachLine(std::string_view name, const std::function<void(std::string_view)>& visit) {
  LineReader lines(name);
  while (const std::optional<std::string> line = lines.Next()) {
    WithContext(lines.Place(), [&] { visit(*line); });
  }
}

void ReadOptions(std::string_view name, Options& options) {
  ForEachLine(name, [&](std::string_view line) {
    if (!WithoutComment(line).empty()) options.Set(OptionSetting::Parse(WithoutComment(line)));
  });
}

std::string_view WithoutComment(std::string_view line) {
  return Trim(line.substr(0, line.find('#')));
}

}  // namespace jebena
