#include "base/log.h"

#include <cstdio>
#include <string>

#include "base/status-line.h"
#include "base/text.h"

namespace jebena {
namespace {

struct LogSettings {
  std::string program = "jebena";
  int verbosity = 0;
};

// Like standard error itself, these belong to the process.
LogSettings& Settings() {
  static LogSettings settings;
  return settings;
}

// GCC adds a template's arguments to its name, and they can fill a line.
std::string_view WithoutTemplateArguments(std::string_view function) {
  return function.substr(0, function.find('<'));
}

}  // namespace

void ConfigureLog(std::string_view program, int verbosity) {
  Settings() = {std::string(program), verbosity};
}

void PrintLine(std::string_view line) {
  const std::string text = fmt::format("{}{}\n", StatusEraser(), EscapeControls(line));
  std::fputs(text.c_str(), stderr);
}

namespace internal {

void WriteLog(std::string_view severity, const SourcePlace& place, fmt::string_view format,
              fmt::format_args args) {
  PrintLine(fmt::format("{} ({}[{}]:{}():{}:{}) {}", severity, Settings().program, JEBENA_VERSION,
                        WithoutTemplateArguments(place.function), BaseName(place.file), place.line,
                        fmt::vformat(format, args)));
}

int Verbosity() { return Settings().verbosity; }

}  // namespace internal
}  // namespace jebena
